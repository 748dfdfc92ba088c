#!lua flags=no-writes
-- Returns the bots, leagues, seasons, entrants and tokens, and the log's length, at one moment.
local entrants = {}
for i, league in ipairs(redis.call('HKEYS', key('leagues'))) do
  entrants[i] = redis.call('SMEMBERS', key('league', league, 'entrants'))
  table.insert(entrants[i], 1, league)
end
return {
  redis.call('HVALS', key('bots')),
  redis.call('HVALS', key('leagues')),
  redis.call('HVALS', key('seasons')),
  entrants,
  redis.call('HGETALL', key('tokens')),
  redis.call('XLEN', key('log')),
}
