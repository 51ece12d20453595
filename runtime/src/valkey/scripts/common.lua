-- Follows base.lua in the scripts that are not on the path of every write.
local INDEX, IDLE, CHILDREN, JOBS = unpack(KEYS, 2)
local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- Goes back to the caller: the generations that this script ended.
local ended = {}

local function get(name)
  local packed = call('HGET', DATA, name)
  return packed and cmsgpack.unpack(packed)
end

local function put(name, record)
  call('HSET', DATA, name, cmsgpack.pack(record))
end

local function get_meta(name)
  local packed = call('HGET', DATA, 'm|' .. name)
  if packed then
    local holder, expires, _, _, size, flags = struct.unpack(META, packed)
    return { holder = holder, expires = expires, size = size, flags = flags }
  end
end

-- For a value that is new. Its flags are `h` (has a hook), `c` (children copy it) and `s` (a spare).
local function put_meta(name, size, flags, holder, expires)
  call('HSET', DATA, 'm|' .. name, struct.pack(META, holder or '', expires or 0, '', 0, size, flags, ''))
end

local function count(name)
  return tonumber(call('HGET', DATA, name)) or 0
end

-- A counter at zero is removed, so that an empty shard keeps nothing.
local function add(name, change)
  if change ~= 0 and call('HINCRBY', DATA, name, change) == 0 then
    call('HDEL', DATA, name)
  end
end

local function sortable(number)
  return string.format('%015d', number)
end

local function reply(status, items)
  local totals = call('HMGET', DATA, 'sessions', 'users', 'idle_users', 'values', 'bytes', 'jobs', 'last_job')
  totals[8] = call('ZRANGE', IDLE, 0, 0, 'WITHSCORES')[2] or false
  totals[9] = clock[1] * 1000000 + clock[2]
  return { status, items or {}, totals, ended }
end

local function charge(account, values, bytes)
  add('values', values)
  add('bytes', bytes)
  add('b|' .. account, bytes)
end

-- Removes a value. One with a hook stays where it is, as a job's. Returns whether that job has to
-- wait for a writer, whose lease must then stay too.
local function drop_value(token, generation, field, reason)
  local name, account = token .. '|' .. field, generation.account
  local meta = get_meta(name)
  if meta.size == 0 then
    return false
  end
  charge(account, -1, -meta.size)
  if not meta.flags:find('h') then
    call('HDEL', DATA, 'v|' .. name)
    return false
  end
  local number = sortable(call('HINCRBY', DATA, 'last_job', 1))
  if meta.flags:find('s') then
    field = field:match('(.*)|')
  end
  local job = {
    name = name, field = field, token = token, reason = reason, queued = now,
    address = generation.address, depth = generation.depth,
  }
  if reason == 'Reset' then
    -- The field's next value needs the name.
    job.name = number
    call('HSET', DATA, 'v|' .. number, call('HGET', DATA, 'v|' .. name))
    call('HDEL', DATA, 'v|' .. name)
  elseif meta.holder ~= '' then
    job.is_held = true
  end
  put('j|' .. number, job)
  call('ZADD', INDEX, 0, 'j|' .. account .. '|' .. number)
  call('ZADD', JOBS, 0, account)
  add('jobs', 1)
  return job.is_held
end
