-- A commit that may make or reset values.
local status, values, bytes = commit(function(name)
  local owner, field = name:sub(1, 32), name:sub(34)
  drop_value(owner, get('g|' .. owner), field, 'Reset')
end)
charge(account, values, bytes)
return reply(status)
