-- Checks that a generation is live and returns values. A writer leases all of them or none.
-- It stands alone, without common.lua, since every call pays for it.
local DATA, call = KEYS[1], redis.call
local token, account, address, holder = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local lease, byte_limit, keeps_user = tonumber(ARGV[5]), tonumber(ARGV[6]), ARGV[7] == '1'
local FIRST = 8
local fields = #ARGV - FIRST + 1
-- How long a refused writer keeps its claim to go next. It asks again well within that.
local TURN = 250

local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local names = { 'g|' .. token, 'b|' .. account }
for i = 1, fields do
  names[2 + i] = 'v|' .. ARGV[FIRST + i - 1]
end
if holder ~= '' then
  for i = 1, fields do
    names[2 + fields + i] = 'm|' .. ARGV[FIRST + i - 1]
  end
end
local found = call('HMGET', DATA, unpack(names))
if not found[1] then
  return { 'stale' }
elseif byte_limit and (tonumber(found[2]) or 0) > byte_limit then
  return { 'account_bytes' }
end

if holder ~= '' then
  local metas, is_held, is_promised = {}, false, false
  for i = 1, fields do
    local packed = found[2 + fields + i]
    local meta = packed and cmsgpack.unpack(packed) or {}
    if meta.holder ~= holder then
      is_held = is_held or (meta.holder and meta.expires > now)
      is_promised = is_promised or (meta.next and meta.next ~= holder and meta.next_expires > now)
    end
    metas[i] = meta
  end
  if is_promised then
    return { 'busy' }
  end
  local updates = {}
  for i, meta in ipairs(metas) do
    if is_held then
      -- Without this, a replica with a long queue of its own would starve the others.
      meta.next, meta.next_expires = holder, now + TURN
    else
      meta.holder, meta.expires, meta.next, meta.next_expires = holder, now + lease, nil, nil
    end
    if not found[2 + fields + i] then
      call('ZADD', KEYS[2], 0, 'f|' .. ARGV[FIRST + i - 1])
    end
    updates[2 * i - 1], updates[2 * i] = names[2 + fields + i], cmsgpack.pack(meta)
  end
  call('HSET', DATA, unpack(updates))
  if is_held then
    return { 'busy' }
  end
end

if keeps_user then
  call('HSET', DATA, 'k|' .. account, 1)
end
if address ~= '' then
  call('ZADD', KEYS[3], 'XX', now, 's|' .. address)
end
return { 'ok', { unpack(found, 3, 2 + fields) } }
