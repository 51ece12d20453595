-- Expires a batch of what is due. Once nothing is, it names accounts that have hook jobs: those
-- with new ones, and `revisits` of the others.
local ttl, revisits = tonumber(ARGV[3]), tonumber(ARGV[4])
local BATCH, NEW = 32, 256

local members = call('ZRANGEBYSCORE', IDLE, '-inf', now - ttl, 'LIMIT', 0, BATCH)
for _, member in ipairs(members) do
  expire_if_due(member, ttl)
end
-- Children whose replica has stopped reporting on them.
local children = call('ZRANGEBYSCORE', CHILDREN, '-inf', now, 'LIMIT', 0, BATCH)
for _, child in ipairs(children) do
  if exists(child) then
    end_tree(child, 'Expired')
  end
end
if #members == BATCH or #children == BATCH then
  return reply('more')
end

local count = math.min(call('ZCOUNT', JOBS, 0, 0), NEW) + revisits
local accounts = call('ZRANGE', JOBS, 0, count - 1)
for _, account in ipairs(accounts) do
  -- To the back of the line, so that jobs which nobody can run hide no others.
  call('ZADD', JOBS, now, account)
end
return reply('ok', accounts)
