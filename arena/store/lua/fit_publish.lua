#!lua
-- Publishes a fit. If its evidence has changed since it was read, another falls due.
local projections, scope, stamp, fit, seconds, with_versions = unpack(ARGV)

local rebuilds, position = string.match(stamp, '(%S*) (%S*)')
redis.call('HSET', key('fits'), scope, fit)
redis.call('UNLINK', key('fits', scope))
for bot, rating in pairs(cjson.decode(with_versions)) do
  redis.call('HSET', key('fits', scope), bot, rating)
end
if (redis.call('GET', key('rebuilds')) or '0') == rebuilds
  and redis.call('HGET', key(projections, 'stamps'), scope) == position
then
  redis.call('ZREM', key(projections, 'due'), scope)
else
  redis.call('ZADD', key(projections, 'due'), exact(now() + seconds), scope)
end
