-- Starts every script, so every call pays for it. docs/valkey.md describes the records.
local DATA, call = KEYS[1], redis.call
-- An `m|` record is no map, because each write reads it twice. LEASE is its first four members:
-- holder, expires, next, next_expires, size, flags, receipts.
local META, LEASE = '>sdsddss', '>sdsd'
