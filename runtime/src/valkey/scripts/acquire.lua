-- Checks that a generation is live, leases all of a writer's values or none, and returns them.
--
-- From the fifth on, the arguments name records: `g|`, `b|`, each leased value's `m|`, and then the
-- `v|` of those and of the values that the writer only reads. `busy` comes with the position of the
-- first value that is in the way.
local holder, lease, byte_limit, fields = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
-- How long a refused writer keeps its claim to go next. It asks again well within that.
local CLAIM = 250

local found = call('HMGET', DATA, unpack(ARGV, 5))
if not found[1] then
  return { 'stale' }
elseif byte_limit and (tonumber(found[2]) or 0) > byte_limit then
  return { 'account_bytes' }
end

local clock = call('TIME')
local now, held = clock[1] * 1000 + clock[2] / 1000, nil
for i = 3, 2 + fields do
  if found[i] then
    local other, expires, next, next_expires = struct.unpack(LEASE, found[i])
    if other ~= holder then
      if next ~= holder and next_expires > now then
        return { 'busy', { tostring(i - 3) } }
      end
      held = held or (expires > now and i)
    end
  end
end

if held then
  -- Without a claim, a replica with a long queue of its own would starve the others. A claim on a
  -- free value would keep it from the very call that this one waits for.
  local other, expires, _, _, rest = struct.unpack(LEASE, found[held])
  local claimed = struct.pack(LEASE, other, expires, holder, now + CLAIM)
  call('HSET', DATA, ARGV[4 + held], claimed .. found[held]:sub(rest))
  return { 'busy', { tostring(held - 3) } }
end

for i = 3, 2 + fields do
  local name, size, flags, receipts = ARGV[4 + i], 0, '', ''
  if found[i] then
    size, flags, receipts = select(5, struct.unpack(META, found[i]))
  else
    call('ZADD', KEYS[2], 0, 'f' .. name:sub(2))
  end
  call('HSET', DATA, name, struct.pack(META, holder, now + lease, '', 0, size, flags, receipts))
end
return #found == 4 and found[4] or { 'ok', { unpack(found, 3 + fields) } }
