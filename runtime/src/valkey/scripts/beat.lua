-- A replica reports on the generations that it mirrors, and learns which have ended.
--
-- Each has three arguments: its token, how long ago it was used, and whether it has a handle.
local replica, ttl, hold = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local gone = {}
for i = 5, #ARGV, 3 do
  local token = ARGV[i]
  local generation = get('g|' .. token)
  if not generation then
    gone[#gone + 1] = token
  elseif generation.parent then
    call('ZADD', CHILDREN, now + ttl, token)
  elseif generation.address then
    local name = 'h|' .. generation.address
    call('ZADD', IDLE, 'XX', 'GT', now - ARGV[i + 1], 's|' .. generation.address)
    if ARGV[i + 2] == '1' then
      -- No replica may withdraw a mark that several have made. It runs out instead.
      local mark = get(name)
      local is_shared = mark and mark.expires > now and mark.by ~= replica
      put(name, { by = is_shared and '' or replica, expires = now + hold })
    elseif (get(name) or {}).by == replica then
      call('HDEL', DATA, name)
    end
  end
end
return reply('ok', gone)
