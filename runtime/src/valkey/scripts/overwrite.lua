-- The usual commit, which makes and removes no value. It answers with the shard's bytes, if they moved.
local status, _, bytes = commit()
if status ~= 'ok' then
  return { status }
elseif bytes ~= 0 then
  bytes = string.format('%d', bytes)
  call('HINCRBY', DATA, 'b|' .. account, bytes)
  return call('HINCRBY', DATA, 'bytes', bytes)
end
