#!lua
-- Closes a season, if it still has so many fixtures and voids.
local season, written, voids = unpack(ARGV)

if redis.call('HLEN', key('season', season, 'fixtures')) == tonumber(written)
  and (redis.call('GET', key('season', season, 'voids')) or '0') == voids then
  redis.call('SREM', key('seasons', 'open'), season)
end
return 1
