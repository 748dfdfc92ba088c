#!lua
-- Settles a match: one that is held under the fence or, with a fence of 0, one that is waiting and
-- has not been played since it was read. Returns 1 if `result` is the one that stands.
local match, fence, attempts, result, record, keep_seconds = unpack(ARGV)

local logged = logged_result(match)
if logged then return logged == result and 1 or 0 end
if (redis.call('HGET', key('match', match), 'attempts') or '0') ~= attempts then return 0 end
local party = take_out(match, fence)
if not party then return 0 end

local season, number = season_and_number(match)
local position = redis.call('XADD', key('log'), '*', 'entry', result)
redis.call('HSET', key('season', season, 'results'), number, position)
if season == NO_SEASON then
  end_casual(match, party)
else
  for bot in bots_of(party) do
    if redis.call('HINCRBY', key('season', season, 'owed'), bot, -1) <= 0 then
      redis.call('HDEL', key('season', season, 'owed'), bot)
    end
  end
end
redis.call('SREM', key('suspects'), match)

-- A match that is set aside has no record. Its steps stay, for whoever looks into why.
if record ~= '' then
  redis.call('SET', key('record', match), record)
  if keep_seconds ~= '0' then redis.call('EXPIRE', key('record', match), keep_seconds) end
  redis.call('DEL', key('match', match), key('match', match, 'steps'))
end
return 1
