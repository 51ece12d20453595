-- Keeps a value that was made but may not have become its field's, so that its hook runs when its
-- owner ends. Any sooner, it could remove what the field's real value names by the same key.
local owner, field, unique, value = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local generation, name = get('g|' .. owner), owner .. '|' .. field
if not generation then
  return reply('stale')
end
local spare = name .. '|' .. unique
if call('HGET', DATA, 'v|' .. name) ~= value and call('HSETNX', DATA, 'v|' .. spare, value) == 1 then
  put_meta(spare, #value, 'hs')
  call('ZADD', INDEX, 0, 'f|' .. spare)
  charge(generation.account, 1, #value)
end
return reply('ok')
