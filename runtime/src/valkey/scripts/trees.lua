-- Follows common.lua in the scripts that look at more than one call's values.
-- Their first two arguments are the channel for news and the id of the calling replica.

-- What follows `prefix` in the index. No UTF-8 text contains the byte 255.
local function listed(prefix, limit)
  local members = call('ZRANGEBYLEX', INDEX, '[' .. prefix, '(' .. prefix .. '\255', 'LIMIT', 0, limit or -1)
  for i, member in ipairs(members) do
    members[i] = member:sub(#prefix + 1)
  end
  return members
end

local function set_of(first_argument)
  local set = {}
  for i = first_argument, #ARGV do
    set[ARGV[i]] = true
  end
  return set
end

local function exists(token)
  return call('HEXISTS', DATA, 'g|' .. token) == 1
end

-- Ends a generation and its descendants, deepest first. A root's `successor` is announced with it.
local function end_tree(top, reason, successor)
  local tree, account = { top }, nil
  for _, token in ipairs(tree) do
    for _, child in ipairs(listed('c|' .. token .. '|')) do
      tree[#tree + 1] = child
    end
  end
  for i = #tree, 1, -1 do
    local token = tree[i]
    local generation = get('g|' .. token)
    call('HDEL', DATA, 'g|' .. token)
    for _, field in ipairs(listed('f|' .. token .. '|')) do
      local name = token .. '|' .. field
      if not drop_value(token, generation, field, i == 1 and reason or 'ParentEnded') then
        call('HDEL', DATA, 'm|' .. name)
      end
      call('ZREM', INDEX, 'f|' .. name)
    end
    if generation.parent then
      call('ZREM', INDEX, 'c|' .. generation.parent .. '|' .. token)
      call('ZREM', CHILDREN, token)
    end
    account = generation.address and generation.account
  end
  if account then
    add('n|' .. account, -#tree)
    add('sessions', -#tree)
  end
  local news = top .. ' ' .. reason .. (successor and ' ' .. successor or '')
  ended[#ended + 1] = news
  -- Only a hint to the other replicas, so an ACL that forbids it does no harm.
  redis.pcall('PUBLISH', ARGV[1], ARGV[2] .. ' ' .. news)
end

local function filed_name(session, address)
  return 'r|' .. session.account .. '|' .. sortable(session.filed) .. '|' .. address
end

local function remove_session(address, session, reason)
  end_tree(session.generation, reason)
  call('HDEL', DATA, 's|' .. address, 'h|' .. address)
  call('ZREM', IDLE, 's|' .. address)
  call('ZREM', INDEX, filed_name(session, address))
end

local function remove_sessions_of(account, reason)
  for _, filed in ipairs(listed('r|' .. account .. '|')) do
    local address = filed:sub(17)
    remove_session(address, get('s|' .. address), reason)
  end
end

local function wake_user(account)
  add('idle_users', -call('ZREM', IDLE, 'u|' .. account))
end

local function end_user(account, reason)
  remove_sessions_of(account, reason)
  end_tree(call('HGET', DATA, 'u|' .. account), reason)
  call('HDEL', DATA, 'u|' .. account, 'k|' .. account)
  wake_user(account)
  add('users', -1)
end

-- If a user has just lost its last session: starts its idle time, or drops it if it is empty.
local function rest_user(account)
  if count('n|' .. account) == 0 then
    if count('b|' .. account) + count('k|' .. account) == 0 then
      end_user(account, 'Ended')
    else
      add('idle_users', call('ZADD', IDLE, 'NX', now, 'u|' .. account))
    end
  end
end

-- Ends a member of IDLE: `s|address` or `u|account`.
local function end_member(member, reason)
  local name = member:sub(3)
  if member:sub(1, 1) == 'u' then
    return end_user(name, reason)
  end
  local session = get(member)
  remove_session(name, session, reason)
  if session.user then
    rest_user(session.account)
  end
end

local function expire_if_due(member, ttl)
  local last_used = tonumber(call('ZSCORE', IDLE, member))
  if last_used and now - last_used >= ttl then
    end_member(member, 'Expired')
  end
end

local function identity(session)
  return { session.life, session.generation, session.epoch, session.user or false }
end

local function start_root(address, session, token)
  session.generation = token
  put('g|' .. token, { account = session.account, address = address, depth = 0 })
  put('s|' .. address, session)
  add('n|' .. session.account, 1)
  add('sessions', 1)
end

local function forget_job(account, number, job)
  call('HDEL', DATA, 'j|' .. number, 'v|' .. job.name, 'm|' .. job.name)
  call('ZREM', INDEX, 'j|' .. account .. '|' .. number)
  add('jobs', -1)
  if not listed('j|' .. account .. '|', 1)[1] then
    call('ZREM', JOBS, account)
  end
end
