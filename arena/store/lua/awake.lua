#!lua
-- Notes that the service is up. After an outage, every absence starts again. A restart of Redis
-- or a failover forgets the note, and so is an outage however short it was.
local time = exact(now())
if not uptime() then
  unsaved('HSET', key('awake'), 'since', time)
  redis.call('DEL', key('absent'))
end
return unsaved('HSET', key('awake'), 'last', time)
