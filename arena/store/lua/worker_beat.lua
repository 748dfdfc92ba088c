#!lua
local worker, seconds = unpack(ARGV)

redis.call('ZREMRANGEBYSCORE', key('workers'), '-inf', exact(now()))
return redis.call('ZADD', key('workers'), exact(now() + seconds), worker)
