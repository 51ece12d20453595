-- Extends a lease, wherever it is still the caller's.
local holder, lease = ARGV[1], tonumber(ARGV[2])
for i = 3, #ARGV do
  local meta = get('m|' .. ARGV[i])
  if meta and meta.holder == holder then
    meta.expires = now + lease
    put('m|' .. ARGV[i], meta)
  end
end
return { 'ok' }
