#!lua flags=no-writes
-- Returns {match, fixture, when it was made, whether it has begun, whether it is leased} for each
-- of one set of casual matches.
local pending = {}
for i, match in ipairs(redis.call('SMEMBERS', key('casual', ARGV[1]))) do
  local made, attempts, fence =
    unpack(redis.call('HMGET', key('match', match), 'made', 'attempts', 'fence'))
  pending[i] = { match, fixture_of(match), made, attempts and 1 or 0, fence and 1 or 0 }
end
return pending
