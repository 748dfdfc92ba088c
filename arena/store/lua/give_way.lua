#!lua
-- Returns 1 if a ladder match is to stop for now, since it holds something that has been asked for.
local match, fence = unpack(ARGV)
local wanted = key('casual', 'wanted')

if not (holds(match, fence) and is_ladder_match(match)) then return 0 end
local party, runner, gave_way =
  unpack(redis.call('HMGET', key('match', match), 'party', 'runner', 'gave way'))
if gave_way then return 1 end

local freed = 0
for bot in bots_of(party) do freed = freed + unsaved('HDEL', wanted, bot) end
if runner and tonumber(redis.call('HGET', wanted, 'slots') or 0) > 0 then
  unsaved('HINCRBY', wanted, 'slots', -1)
  freed = freed + 1
end
if freed == 0 then return 0 end
redis.call('HSET', key('match', match), 'gave way', 1)
return 1
