#!lua
-- Publishes a fit. If its evidence has changed since it was read, another falls due.
local tables, scope, stamp, fit, seconds = unpack(ARGV)

local rebuilds, position = string.match(stamp, '(%S*) (%S*)')
redis.call('HSET', key('fits'), scope, fit)
if (redis.call('GET', key('rebuilds')) or '0') == rebuilds
  and redis.call('HGET', key(tables, 'stamps'), scope) == position
then
  redis.call('ZREM', key(tables, 'due'), scope)
else
  redis.call('ZADD', key(tables, 'due'), exact(now() + seconds), scope)
end
