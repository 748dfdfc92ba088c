#!lua
-- Saves a deal as step `index` of its match, which clears the match of all suspicion.
local match, fence, index, step = unpack(ARGV)

if not holds(match, fence) then return 0 end
local saved = redis.call('LLEN', key('match', match, 'steps'))
if saved ~= tonumber(index) then return saved > tonumber(index) and 1 or 0 end
redis.call('RPUSH', key('match', match, 'steps'), step)
if redis.call('HDEL', key('match', match), 'failures', 'failure') > 0 then
  redis.call('SREM', key('suspects'), match)
end
return 1
