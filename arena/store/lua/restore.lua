#!lua
-- Marks the store as being restored, or else returns why not.
local mark = ARGV[1]

local filled = redis.call('EXISTS', key('bots'), key('seasons'), key('owners')) > 0
  or redis.call('HLEN', key('leagues')) > 1
if filled and redis.call('GET', key('format')) ~= mark then return 'filled' end
if #live_referees() + redis.call('ZCOUNT', key('workers'), exact(now()), '+inf') > 0 then
  return 'running'
end
redis.call('SET', key('format'), mark)
return ''
