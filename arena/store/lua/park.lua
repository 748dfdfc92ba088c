#!lua
-- Parks up to `most` waiting fixtures of a halted season, or queues again those of one that is not.
-- Returns 1 if more remain. `seasons:parked` has the last number that has been looked at.
local season, most = unpack(ARGV)

if read_season(season).halted ~= '' then
  local seen = tonumber(redis.call('HGET', key('seasons', 'parked'), season) or 0)
  local written = redis.call('HLEN', key('season', season, 'fixtures'))
  local last = math.min(seen + most, written)
  if last == seen and seen > 0 then return 0 end
  redis.call('HSET', key('seasons', 'parked'), season, last)
  for number = seen + 1, last do
    local match = season .. '-' .. number
    local party = party_of(fixture_of(match))
    if is_waiting(match, party) then
      dequeue(match, party)
      enqueue(match, party)
    end
  end
  return last < written and 1 or 0
end

redis.call('HDEL', key('seasons', 'parked'), season)
local oldest = redis.call('ZPOPMIN', key('season', season, 'parked'), most)
for i = 1, #oldest, 2 do
  local match = oldest[i]
  if tonumber(redis.call('HGET', key('match', match), 'failures') or 0) >= SUSPECT_FAILURES then
    redis.call('SADD', key('suspects'), match)
  end
  enqueue(match, party_of(fixture_of(match)))
end
return redis.call('EXISTS', key('season', season, 'parked'))
