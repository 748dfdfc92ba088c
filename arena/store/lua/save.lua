#!lua
-- Saves a deal as step `index` of its match, which if `for_good` clears it of all suspicion.
local match, fence, index, step, for_good, given_back = unpack(ARGV)

if not holds(match, fence) then return 0 end
local saved = redis.call('LLEN', key('match', match, 'steps'))
if saved ~= tonumber(index) then return saved > tonumber(index) and 1 or 0 end
redis.call('RPUSH', key('match', match, 'steps'), step)
if given_back ~= '0' then set_changed(key('match', match), { ['given back'] = given_back }) end
if for_good == '1' and redis.call('HDEL', key('match', match), 'failures', 'failure', 'deaths') > 0
then
  redis.call('SREM', key('suspects'), match)
end
return 1
