-- Ends a session, a child, a user's sessions or a user. A repeat finds nothing to do.
local what, name = ARGV[3], ARGV[4]

if what == 'session' then
  local session = get('s|' .. name)
  if session and session.life == ARGV[5] then
    end_member('s|' .. name, 'Ended')
  end
elseif what == 'child' then
  if exists(name) then
    end_tree(name, 'Ended')
  end
elseif call('HEXISTS', DATA, 'u|' .. name) == 1 then
  if what == 'user' then
    end_user(name, 'Ended')
  else
    remove_sessions_of(name, 'Ended')
    rest_user(name)
  end
end
return reply('ok')
