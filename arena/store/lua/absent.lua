#!lua
-- Notes that the given bots, and no others, are away. Returns for how long each has been.
if not uptime() then redis.call('DEL', key('absent')) end

local time, away, seconds = now(), {}, {}
for i, bot in ipairs(ARGV) do
  away[bot] = true
  redis.call('HSETNX', key('absent'), bot, exact(time))
  seconds[i] = exact(time - redis.call('HGET', key('absent'), bot))
end
for _, bot in ipairs(redis.call('HKEYS', key('absent'))) do
  if not away[bot] then redis.call('HDEL', key('absent'), bot) end
end
return seconds
