-- The queue for a generation's turn. `join` adds the caller unless it is there, `try` does so only if
-- nobody is, and `leave` removes it. The answer is `ok` for the first, and names the caller's place.
--
-- A place is a lease with no value, `token|turn|number|holder`, so it is renewed like any other and
-- goes with its generation. The index sorts the places by number.
local token, holder, action, lease = ARGV[3], ARGV[4], ARGV[5], tonumber(ARGV[6])
if not exists(token) then
  return reply('stale')
end

local prefix, is_first, last = token .. '|turn|', true, 0
for _, place in ipairs(listed('f|' .. prefix)) do
  -- A field's name could start the same way, but it has a dot.
  local number, other = place:match('^(%d+)|(%x+)$')
  local name = prefix .. place
  if other == holder and action ~= 'leave' then
    return reply(is_first and 'ok' or 'busy', { name })
  elseif other == holder or (other and is_first and get_meta(name).expires <= now) then
    call('HDEL', DATA, 'm|' .. name)
    call('ZREM', INDEX, 'f|' .. name)
  elseif other then
    is_first, last = false, tonumber(number)
  end
end
if action == 'leave' or (action == 'try' and not is_first) then
  return reply('busy')
end

local name = prefix .. sortable(math.max(last + 1, now)) .. '|' .. holder
put_meta(name, 0, '', holder, now + lease)
call('ZADD', INDEX, 0, 'f|' .. name)
return reply(is_first and 'ok' or 'busy', { name })
