#!lua
-- Moves the weighing of a league's luck on, if it still stands where the worker found it.
local league, start, finish = unpack(ARGV)

if (redis.call('HGET', key('luck'), league) or start) == start then
  redis.call('HSET', key('luck'), league, finish)
end
return 1
