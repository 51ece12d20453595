-- Checks the generation and the lease, writes, and lets go. With no changes it only lets go.
--
-- Each field has three arguments: its name, a change and a value. The change is `-` (none), `x`
-- (reset), or `=` followed by `h` if it has a hook and `c` if children copy it.
local token, account, holder, is_repeat = ARGV[1], ARGV[2], ARGV[3], ARGV[4] == '1'
local FIRST = 5
-- A replica commits to a value one call at a time, so its last commit is all that it can ask about.
local MAX_RECEIPTS = 32

local names = { 'g|' .. token }
for i = FIRST, #ARGV, 3 do
  names[#names + 1] = 'm|' .. ARGV[i]
end
local found = call('HMGET', DATA, unpack(names))
local metas, holds_all, changes = {}, true, false
for i = 2, #names do
  metas[i] = found[i] and cmsgpack.unpack(found[i]) or {}
  holds_all = holds_all and metas[i].holder == holder
  changes = changes or ARGV[FIRST + 3 * (i - 2) + 1] ~= '-'
end

local status, receipts = 'ok', metas[2].receipts or {}
if not holds_all then
  for _, receipt in ipairs(receipts) do
    if receipt == holder then
      return reply('ok')
    end
  end
end
if not found[1] then
  status = 'stale'
elseif changes and not holds_all then
  status = is_repeat and #receipts == MAX_RECEIPTS and 'unknown' or 'conflict'
elseif changes then
  local replica, kept = holder:sub(1, 16), { holder }
  for _, receipt in ipairs(receipts) do
    if #kept < MAX_RECEIPTS and receipt:sub(1, 16) ~= replica then
      kept[#kept + 1] = receipt
    end
  end
  metas[2].receipts = kept
end

local updates, values, bytes, resets = {}, 0, 0, false
for i = 2, #names do
  local meta, at = metas[i], FIRST + 3 * (i - 2)
  local name, change, value = ARGV[at], status == 'ok' and ARGV[at + 1] or '-', ARGV[at + 2]
  if change == 'x' then
    local owner, field = name:sub(1, 32), name:sub(34)
    drop_value(owner, get('g|' .. owner), field, meta, 'Reset')
    meta.size, meta.hook, meta.copy, resets = nil, nil, nil, true
  elseif change ~= '-' then
    values, bytes = values + (meta.size and 0 or 1), bytes + #value - (meta.size or 0)
    meta.size, meta.hook, meta.copy = #value, change:find('h') and true, change:find('c') and true
    updates[#updates + 1] = 'v|' .. name
    updates[#updates + 1] = value
  end
  if meta.holder == holder or meta.next == holder then
    if meta.holder == holder then
      meta.holder, meta.expires = nil, nil
    else
      meta.next, meta.next_expires = nil, nil
    end
    updates[#updates + 1] = names[i]
    updates[#updates + 1] = cmsgpack.pack(meta)
  end
end
if #updates > 0 then
  call('HSET', DATA, unpack(updates))
end
if values == 0 and bytes == 0 and not resets then
  return { status }
end
charge(account, values, bytes)
return reply(status)
