#!lua
-- Returns a match's fixture, attempts, opening and steps, and the time; or nothing if the lease is lost.
local match, fence = unpack(ARGV)

if fence ~= '0' then
  if not holds(match, fence) then return {} end
  redis.call('HSET', key('match', match), 'opened', 1)
end
local season, number = season_and_number(match)
local attempts, opening = unpack(redis.call('HMGET', key('match', match), 'attempts', 'opening'))
return {
  redis.call('HGET', key('season', season, 'fixtures'), number),
  attempts or 0,
  opening or '',
  redis.call('LRANGE', key('match', match, 'steps'), 0, -1),
  exact(now()),
}
