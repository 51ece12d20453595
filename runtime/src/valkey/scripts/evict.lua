-- Evicts the least recently used session that may go: of one account, or of the whole shard.
local evict_after, account = tonumber(ARGV[3]), ARGV[4]
-- Bounds the time for which the server is blocked.
local SEARCH = 256

local function evicts(member)
  if member:sub(1, 1) == 's' then
    local handle = get('h|' .. member:sub(3))
    if (handle and handle.expires > now) or listed('c|' .. get(member).generation .. '|', 0, 1)[1] then
      return false
    end
  end
  end_member(member, 'Evicted')
  return true
end

if account == '' then
  for _, member in ipairs(call('ZRANGEBYSCORE', IDLE, '-inf', now - evict_after, 'LIMIT', 0, SEARCH)) do
    if evicts(member) then
      return reply('ok')
    end
  end
  return reply('absent')
end

-- Calls do not update an account's own order, so entries are refiled as they are met.
local skipped = 0
for _ = 1, SEARCH do
  local filed = listed('r|' .. account .. '|', skipped, 1)[1]
  if not filed or now - tonumber(filed:sub(1, 15)) < evict_after then
    return reply('absent')
  end
  local address = filed:sub(17)
  local session = get('s|' .. address)
  local last_used = tonumber(call('ZSCORE', IDLE, 's|' .. address))
  if last_used > session.filed then
    call('ZREM', INDEX, filed_name(session, address))
    session.filed = last_used
    call('ZADD', INDEX, 0, filed_name(session, address))
    put('s|' .. address, session)
  elseif evicts('s|' .. address) then
    return reply('ok')
  else
    skipped = skipped + 1
  end
end
return reply(skipped < SEARCH / 2 and 'more' or 'absent')
