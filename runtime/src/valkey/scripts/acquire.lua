-- Checks that a generation is live, leases all of a writer's values or none, and returns them.
--
-- From the fourth on, the arguments name records: `g|`, `b|`, each value's `m|`, each value's `v|`.
local holder, lease, byte_limit = ARGV[1], ARGV[2], tonumber(ARGV[3])
local fields = (#ARGV - 5) / 2
-- How long a refused writer keeps its claim to go next. It asks again well within that.
local TURN = 250

local found = call('HMGET', DATA, unpack(ARGV, 4))
if not found[1] then
  return { 'stale' }
elseif byte_limit and (tonumber(found[2]) or 0) > byte_limit then
  return { 'account_bytes' }
end

local clock = call('TIME')
local now, is_held = clock[1] * 1000 + clock[2] / 1000, false
for i = 3, 2 + fields do
  if found[i] then
    local other, expires, next, next_expires = struct.unpack(LEASE, found[i])
    if other ~= holder then
      if next ~= holder and next_expires > now then
        return { 'busy' }
      end
      is_held = is_held or expires > now
    end
  end
end

for i = 3, 2 + fields do
  local name, packed = ARGV[3 + i], found[i]
  if not packed then
    call('ZADD', KEYS[2], 0, 'f' .. name:sub(2))
    packed = struct.pack(META, '', 0, '', 0, 0, '', '')
  end
  local other, expires, next, next_expires, size, flags, receipts = struct.unpack(META, packed)
  if is_held then
    -- Without this, a replica with a long queue of its own would starve the others.
    next, next_expires = holder, now + TURN
  else
    other, expires, next, next_expires = holder, now + lease, '', 0
  end
  call('HSET', DATA, name, struct.pack(META, other, expires, next, next_expires, size, flags, receipts))
end
if is_held then
  return { 'busy' }
end
return fields == 1 and found[4] or { 'ok', { unpack(found, 3 + fields) } }
