#!lua
-- Returns a match's fixture, attempts, opening and steps, the time, the lease's uploads and the time
-- given back; or nothing if the lease is lost. A fence of 0 opens only a match that is waiting,
-- whose steps cannot grow in this attempt.
local match, fence = unpack(ARGV)

if holds(match, fence) then
  redis.call('HSET', key('match', match), 'opened', 1)
elseif fence ~= '0' or redis.call('HEXISTS', key('match', match), 'fence') == 1
  or logged_result(match) or (is_casual(match) and not is_waiting(match)) then
  return {}
end
local attempts, opening, runner, uploads, given_back = unpack(redis.call(
  'HMGET', key('match', match), 'attempts', 'opening', 'runner', 'uploads', 'given back'))
return {
  fixture_of(match),
  attempts or 0,
  opening or '',
  redis.call('LRANGE', key('match', match, 'steps'), 0, -1),
  exact(now()),
  runner and uploads or '{}',
  given_back or 0,
}
