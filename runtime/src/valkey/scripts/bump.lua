-- Replaces a session's generation.
local address, life, reason, token, ttl = ARGV[3], ARGV[4], ARGV[5], ARGV[6], tonumber(ARGV[7])

expire_if_due('s|' .. address, ttl)
local session = get('s|' .. address)
if not session or session.life ~= life then
  return reply('stale')
end
-- A repeat of a bump that went through changes nothing, even if others have followed it.
local recent = session.recent or ''
if not recent:find(token, 1, true) then
  session.recent = (token .. recent):sub(1, 8 * #token)
  if reason ~= 'Cleared' then
    session.epoch = token
  end
  end_tree(session.generation, reason, token .. ' ' .. session.epoch)
  start_root(address, session, token)
  call('ZADD', IDLE, 'XX', now, 's|' .. address)
end
return reply('ok', identity(session))
