-- The addresses of a user's sessions.
local addresses = listed('r|' .. ARGV[3] .. '|')
for i, filed in ipairs(addresses) do
  addresses[i] = filed:sub(17)
end
return reply('ok', addresses)
