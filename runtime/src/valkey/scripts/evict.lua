-- Evicts the least recently used session that may go: of one account, or of the whole shard.
-- It starts after `skipped` that may not, and answers `more` with that number if it must go on.
local evict_after, account, skipped = tonumber(ARGV[3]), ARGV[4], tonumber(ARGV[5])
-- Bounds the time for which the server is blocked.
local SEARCH = 256

local function evicts(member)
  if member:sub(1, 1) == 's' then
    local handle = get('h|' .. member:sub(3))
    if (handle and handle.expires > now) or listed('c|' .. get(member).generation .. '|', 1)[1] then
      skipped = skipped + 1
      return false
    end
  end
  end_member(member, 'Evicted')
  return true
end

if account == '' then
  local members = call('ZRANGEBYSCORE', IDLE, '-inf', now - evict_after, 'LIMIT', skipped, SEARCH)
  for _, member in ipairs(members) do
    if evicts(member) then
      return reply('ok')
    end
  end
  return reply(#members == SEARCH and 'more' or 'absent', { tostring(skipped) })
end

-- Calls do not update an account's own order, so entries are refiled as they are met.
local prefix = 'r|' .. account .. '|'
local first = call('ZLEXCOUNT', INDEX, '-', '(' .. prefix)
for _ = 1, SEARCH do
  local entry = call('ZRANGE', INDEX, first + skipped, first + skipped)[1] or ''
  local filed = entry:sub(#prefix + 1)
  if entry:sub(1, #prefix) ~= prefix or now - tonumber(filed:sub(1, 15)) < evict_after then
    return reply('absent')
  end
  local address = filed:sub(17)
  local session = get('s|' .. address)
  local last_used = tonumber(call('ZSCORE', IDLE, 's|' .. address))
  if last_used > session.filed then
    call('ZREM', INDEX, entry)
    session.filed = last_used
    call('ZADD', INDEX, 0, filed_name(session, address))
    put('s|' .. address, session)
  elseif evicts('s|' .. address) then
    return reply('ok')
  end
end
return reply('more', { tostring(skipped) })
