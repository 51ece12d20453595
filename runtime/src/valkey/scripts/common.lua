-- Starts every script. docs/valkey.md describes the records.
local DATA, INDEX, IDLE, TIMERS = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local call = redis.call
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

-- Removes a value. One with a hook becomes a job.
local function drop_value(token, generation, field, meta, reason)
  if not meta.size then
    return
  end
  local name, account = 'v|' .. token .. '|' .. field, generation.account
  local value = meta.hook and call('HGET', DATA, name)
  call('HDEL', DATA, name)
  charge(account, -1, -meta.size)
  if value then
    local job = sortable(call('HINCRBY', DATA, 'last_job', 1))
    call('HSET', DATA, 'w|' .. job, value)
    put('j|' .. job, {
      field = field, token = token, reason = reason, queued = now,
      address = generation.address, depth = generation.depth,
    })
    call('ZADD', INDEX, 0, 'j|' .. account .. '|' .. job)
    call('ZADD', TIMERS, 'NX', now, 'j|' .. account)
    add('jobs', 1)
  end
  meta.size, meta.hook, meta.copy = nil, nil, nil
end
