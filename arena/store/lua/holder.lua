#!lua flags=no-writes
local match, fence = unpack(ARGV)

if not holds(match, fence) then return '' end
local referee, runner = unpack(redis.call('HMGET', key('match', match), 'referee', 'runner'))
return referee ~= '' and referee or runner
