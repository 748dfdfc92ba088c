#!lua flags=no-writes
local season = ARGV[1]

return {
  redis.call('HLEN', key('season', season, 'fixtures')),
  redis.call('HLEN', key('season', season, 'results')),
  tonumber(redis.call('GET', key('season', season, 'voids')) or 0),
  redis.call('HLEN', key('season', season, 'replays')),
  redis.call('SISMEMBER', key('seasons', 'open'), season),
  redis.call('HEXISTS', key('seasons', 'parked'), season)
    + redis.call('EXISTS', key('season', season, 'parked')),
}
