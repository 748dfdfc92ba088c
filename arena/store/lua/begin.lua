#!lua
-- Starts an attempt at a match, keeping only the first `kept` of its steps.
local match, fence, attempt, opening, kept = unpack(ARGV)

if not holds(match, fence) then return 0 end
if redis.call('HGET', key('match', match), 'attempts') == attempt then return 1 end
redis.call('HSET', key('match', match), 'attempts', attempt, 'opening', opening)
redis.call('HDEL', key('match', match), 'gave way')
if attempt == '1' and is_ladder_match(match) then
  for bot in bots_of(redis.call('HGET', key('match', match), 'party')) do
    redis.call('HDEL', key('casual', 'misses'), bot)
  end
end
if kept == '0' then
  redis.call('DEL', key('match', match, 'steps'))
else
  redis.call('LTRIM', key('match', match, 'steps'), 0, kept - 1)
end
return 1
