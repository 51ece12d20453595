-- Removes a hook job that has run. With a delay, sets aside one that could not.
local account, number, delay = ARGV[3], ARGV[4], tonumber(ARGV[5])
local job = get('j|' .. number)
if job and delay then
  job.expires, job.not_before = nil, now + delay
  put('j|' .. number, job)
elseif job then
  forget_job(account, number, job)
end
return reply('ok')
