-- Extends a lease, wherever it is still the caller's.
local holder, lease = ARGV[1], tonumber(ARGV[2])
for i = 3, #ARGV do
  local name = 'm|' .. ARGV[i]
  local packed = call('HGET', DATA, name)
  if packed and struct.unpack('s', packed) == holder then
    local _, _, next, next_expires, rest = struct.unpack(LEASE, packed)
    call('HSET', DATA, name, struct.pack(LEASE, holder, now + lease, next, next_expires) .. packed:sub(rest))
  end
end
return { 'ok' }
