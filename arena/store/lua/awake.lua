#!lua
-- Returns for how long this has been run with no gap that is as long as an outage.
local outage = tonumber(ARGV[1])

local time = now()
local last, since = unpack(redis.call('HMGET', key('awake'), 'last', 'since'))
if not last or math.abs(time - last) > outage then
  since = exact(time)
  redis.call('DEL', key('absent'))
end
redis.call('HSET', key('awake'), 'last', exact(time), 'since', since)
return exact(time - since)
