-- Makes a child with a snapshot of its parent's `copy` values.
--
-- Only a replica can run `copy_with`, so the snapshot is stored as seeds. The caller gets those of
-- the fields that it knows, leased, to commit the real values.
local parent, child, ttl = ARGV[3], ARGV[4], tonumber(ARGV[5])
local per_user, byte_limit, holder, lease = tonumber(ARGV[6]), tonumber(ARGV[7]), ARGV[8], ARGV[9]
local known = set_of(10)

local above = get('g|' .. parent)
if not above then
  return reply('stale')
end
local account = above.account
if not exists(child) then
  if count('n|' .. account) >= per_user then
    return reply('account_full')
  elseif count('b|' .. account) > byte_limit then
    return reply('account_bytes')
  end
  put('g|' .. child, { account = account, address = above.address, parent = parent, depth = above.depth + 1 })
  call('ZADD', INDEX, 0, 'c|' .. parent .. '|' .. child)
  call('ZADD', CHILDREN, now + ttl, child)
  call('ZADD', IDLE, 'XX', now, 's|' .. above.address)
  add('n|' .. account, 1)
  add('sessions', 1)
  for _, field in ipairs(listed('f|' .. parent .. '|')) do
    local from, to = parent .. '|' .. field, child .. '|' .. field
    local meta = get_meta(from)
    if meta.flags:find('c') then
      put_meta(to, meta.size, 'c', known[field] and holder, known[field] and now + lease)
      call('HSET', DATA, 'v|' .. to, 's' .. call('HGET', DATA, 'v|' .. from):sub(2))
      call('ZADD', INDEX, 0, 'f|' .. to)
      charge(account, 1, meta.size)
    end
  end
end

local seeds = {}
for _, field in ipairs(listed('f|' .. child .. '|')) do
  if known[field] then
    seeds[#seeds + 1] = field
    seeds[#seeds + 1] = call('HGET', DATA, 'v|' .. child .. '|' .. field)
  end
end
return reply('ok', seeds)
