#!lua
-- Notes that the service is up. After an outage, every absence starts again.
local time = exact(now())
if not uptime() then
  redis.call('HSET', key('awake'), 'since', time)
  redis.call('DEL', key('absent'))
end
return redis.call('HSET', key('awake'), 'last', time)
