#!lua
-- Has `due` pass over a season until some time, or until it is changed from what was read.
local season, stored, time = unpack(ARGV)

if redis.call('HGET', key('seasons'), season) ~= stored then return 0 end
return redis.call('ZADD', key('seasons', 'later'), time, season)
