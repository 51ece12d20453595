-- Expires a batch of what is due, and names the accounts that have hook jobs.
local ttl = tonumber(ARGV[3])
local BATCH = 64

local expired = call('ZRANGEBYSCORE', IDLE, '-inf', now - ttl, 'LIMIT', 0, BATCH)
for _, member in ipairs(expired) do
  expire_if_due(member, ttl)
end

local accounts = {}
for _, timer in ipairs(call('ZRANGEBYSCORE', TIMERS, '-inf', now, 'LIMIT', 0, 4 * BATCH)) do
  local name = timer:sub(3)
  if timer:sub(1, 1) == 'j' then
    accounts[#accounts + 1] = name
    -- To the back of the line, so that jobs which nobody can run hide no others.
    call('ZADD', TIMERS, 'XX', now, timer)
  elseif exists(name) then
    -- A child whose replica has stopped reporting on it.
    end_tree(name, 'Expired')
  end
end
return reply(#expired == BATCH and 'more' or 'ok', accounts)
