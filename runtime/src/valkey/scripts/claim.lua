-- Leases the hook jobs of one account that the caller can run now, up to job number `last`.
local account, last, lease, retention = ARGV[3], tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local known = {}
for i = 7, #ARGV do
  known[ARGV[i]] = true
end
local BATCH = 64

local claimed, found, deepest, waiting = {}, 0, -1, false
local offset = 0
while found < BATCH do
  local numbers = listed('j|' .. account .. '|', offset, BATCH)
  if #numbers == 0 then
    break
  end
  offset = offset + #numbers
  for _, number in ipairs(numbers) do
    local job = get('j|' .. number)
    if now - job.queued > retention then
      forget_job(account, number)
      offset = offset - 1
    elseif tonumber(number) <= last and (job.not_before or 0) <= now then
      local is_leased = (job.expires or 0) > now
      if is_leased or known[job.field] then
        found = found + 1
        -- Jobs are numbered children first, so one waits for every deeper one before it.
        if is_leased or job.depth < deepest then
          waiting = true
        else
          job.expires = now + lease
          put('j|' .. number, job)
          local value = call('HGET', DATA, 'w|' .. number)
          for _, item in ipairs({ number, job.field, job.token, job.reason, job.address or '', job.depth, value }) do
            claimed[#claimed + 1] = tostring(item)
          end
        end
        deepest = math.max(deepest, job.depth)
      end
    end
  end
end
return reply(waiting and 'busy' or 'ok', claimed)
