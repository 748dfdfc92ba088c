#!lua flags=no-writes
-- Returns {match, fixture, when it was made, and whether it has begun, is leased, and gave way} for
-- each of one set of casual matches.
local pending = {}
for i, match in ipairs(redis.call('SMEMBERS', key('casual', ARGV[1]))) do
  local made, attempts, fence, gave_way =
    unpack(redis.call('HMGET', key('match', match), 'made', 'attempts', 'fence', 'gave way'))
  pending[i] =
    { match, fixture_of(match), made, attempts and 1 or 0, fence and 1 or 0, gave_way and 1 or 0 }
end
return pending
