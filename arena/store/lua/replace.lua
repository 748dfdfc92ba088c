#!lua
-- Sets a field of a hash, if it still has the value that was read.
local hash, field, before, after = unpack(ARGV)

if redis.call('HGET', hash, field) ~= before then return 0 end
redis.call('HSET', hash, field, after)
-- A season that was put off may now be due.
redis.call('ZREM', hash .. ':later', field)
return 1
