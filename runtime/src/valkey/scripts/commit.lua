-- Checks the generation and the lease, writes, and lets go. With no changes it only lets go.
--
-- From the fourth on, the arguments are the name of `g|`, each value's `m|`, and then three for
-- each: a change, the name of its `v|`, and its bytes. A change is `-` for none, `x` for a reset,
-- or else the value's flags. Returns a status, and the values and bytes that the caller must charge.
local account = ARGV[3]

local function commit(reset)
  local holder, is_repeat, fields = ARGV[1], ARGV[2] == '1', (#ARGV - 4) / 4
  -- A replica commits to a value one call at a time, so its last commit is all that it can ask about.
  local MAX_RECEIPTS = 32

  local found = call('HMGET', DATA, unpack(ARGV, 4, 4 + fields))
  local status, holds_all, changes = 'ok', true, false
  for i = 1, fields do
    holds_all = holds_all and found[1 + i] and struct.unpack('s', found[1 + i]) == holder
    changes = changes or ARGV[2 + fields + 3 * i] ~= '-'
  end
  if not holds_all then
    local receipts = found[2] and select(7, struct.unpack(META, found[2])) or ''
    if receipts:find(holder, 1, true) then
      return 'ok', 0, 0
    elseif changes then
      status = is_repeat and #receipts == MAX_RECEIPTS * #holder and 'unknown' or 'conflict'
    end
  end
  if not found[1] then
    status = 'stale'
  end

  local function with_receipt(receipts)
    local own = receipts:find(holder:sub(1, 16), 1, true) or 1 + (MAX_RECEIPTS - 1) * #holder
    return holder .. receipts:sub(1, own - 1) .. receipts:sub(own + #holder)
  end

  local values, bytes = 0, 0
  for i = 1, fields do
    local name, at = ARGV[4 + i], 2 + fields + 3 * i
    local other, expires, next, next_expires, size, flags, receipts
    if found[1 + i] then
      other, expires, next, next_expires, size, flags, receipts = struct.unpack(META, found[1 + i])
    end
    if other == holder or next == holder then
      if other == holder then
        other, expires = '', 0
      else
        next, next_expires = '', 0
      end
      if i == 1 and changes and status == 'ok' then
        receipts = with_receipt(receipts)
      end
      local change, value = status == 'ok' and ARGV[at] or '-', nil
      if change == 'x' then
        reset(name:sub(3))
        size, flags = 0, ''
      elseif change ~= '-' then
        value = ARGV[at + 2]
        values, bytes = values + (size == 0 and 1 or 0), bytes + #value - size
        size, flags = #value, change
      end
      local packed = struct.pack(META, other, expires, next, next_expires, size, flags, receipts)
      if value then
        call('HSET', DATA, name, packed, ARGV[at + 1], value)
      else
        call('HSET', DATA, name, packed)
      end
    end
  end
  return status, values, bytes
end
