#!lua
local worker, seconds, pass_seconds = unpack(ARGV)

for _, gone in ipairs(redis.call('ZRANGE', key('workers'), '-inf', exact(now()), 'BYSCORE')) do
  unsaved('ZREM', key('workers'), gone)
  unsaved('HDEL', key('workers', 'passes'), gone)
end
unsaved('HSET', key('workers', 'passes'), worker, pass_seconds)
return unsaved('ZADD', key('workers'), exact(now() + seconds), worker)
