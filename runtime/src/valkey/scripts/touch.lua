-- Restarts the idle time of a live generation's session. It may also mark the user as one to keep.
local token, address, kept_user = ARGV[1], ARGV[2], ARGV[3]
if call('HEXISTS', DATA, 'g|' .. token) == 1 then
  call('ZADD', IDLE, 'XX', now, 's|' .. address)
  if kept_user ~= '' then
    call('HSET', DATA, 'k|' .. kept_user, 1)
  end
end
