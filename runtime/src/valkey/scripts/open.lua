-- Finds a session or makes it. `mode` is find, peek (which leaves its idle time alone), create,
-- create_if_idle_user (the total is at its limit) or permanent (which counts for nothing).
local address, account, has_user, mode = ARGV[3], ARGV[4], ARGV[5] == '1', ARGV[6]
local ttl, per_user, random = tonumber(ARGV[7]), tonumber(ARGV[8]), ARGV[9]

expire_if_due('s|' .. address, ttl)
local session = get('s|' .. address)
if session then
  if mode ~= 'peek' then
    call('ZADD', IDLE, 'XX', now, 's|' .. address)
  end
  return reply('ok', identity(session))
elseif mode == 'find' or mode == 'peek' then
  return reply('absent')
end

-- With the time mixed in, a repeat of this step cannot bring back a generation that has ended.
local function new_token(kind)
  return redis.sha1hex(kind .. random .. clock[1] .. '.' .. clock[2]):sub(1, 32)
end

local token = new_token('session')
session = { life = token, epoch = token, account = account, filed = now }
if has_user then
  expire_if_due('u|' .. account, ttl)
  session.user = call('HGET', DATA, 'u|' .. account) or nil
end
local sessions = count('n|' .. account)
if sessions >= per_user then
  return reply('account_full')
elseif mode == 'create_if_idle_user' and not (session.user and sessions == 0) then
  return reply('full')
end

if session.user then
  wake_user(account)
elseif has_user then
  session.user = new_token('user')
  put('g|' .. session.user, { account = account, depth = -1 })
  call('HSET', DATA, 'u|' .. account, session.user)
  add('users', 1)
end
start_root(address, session, token)
if mode == 'permanent' then
  add('sessions', -1)
else
  call('ZADD', IDLE, now, 's|' .. address)
end
if has_user then
  call('ZADD', INDEX, 0, filed_name(session, address))
end
return reply('ok', identity(session))
