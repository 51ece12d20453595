-- Leases the hook jobs of one account that the caller can run now: those after job number `after`,
-- up to `last`. If it has passed over many and found none, it answers `more` and where to go on.
local account, claimant, after, last = ARGV[3], ARGV[4], ARGV[5], tonumber(ARGV[6])
local lease, retention = tonumber(ARGV[7]), tonumber(ARGV[8])
local known = set_of(9)
local MAX_JOBS, MAX_BYTES, SEARCH = 64, 4 * 1024 * 1024, 512

local prefix = 'j|' .. account .. '|'
local members = call('ZRANGEBYLEX', INDEX, '(' .. prefix .. after, '(' .. prefix .. '\255', 'LIMIT', 0, SEARCH)
local claimed, found, bytes, deepest, waiting = {}, 0, 0, -1, false
for _, member in ipairs(members) do
  local number = member:sub(#prefix + 1)
  if found == MAX_JOBS or bytes >= MAX_BYTES or tonumber(number) > last then
    return reply(waiting and 'busy' or 'ok', claimed)
  end
  local job = get('j|' .. number)
  if now - job.queued > retention then
    forget_job(account, number, job)
  elseif (job.not_before or 0) <= now then
    -- A claimant asks again when an answer is lost.
    local is_taken = (job.expires or 0) > now and job.claimant ~= claimant
    if is_taken or known[job.field] then
      found = found + 1
      local writer = job.is_held and get_meta(job.name)
      -- Jobs are numbered children first, so one waits for every deeper one before it.
      if is_taken or job.depth < deepest or (writer and writer.expires > now) then
        waiting = true
      else
        job.claimant, job.expires = claimant, now + lease
        put('j|' .. number, job)
        local value = call('HGET', DATA, 'v|' .. job.name)
        bytes = bytes + #value
        for _, item in ipairs({ number, job.field, job.token, job.reason, job.address or '', job.depth, value }) do
          claimed[#claimed + 1] = tostring(item)
        end
      end
      deepest = math.max(deepest, job.depth)
    end
  end
  after = number
end
if found == 0 and #members == SEARCH then
  return reply('more', { after })
end
return reply(waiting and 'busy' or 'ok', claimed)
