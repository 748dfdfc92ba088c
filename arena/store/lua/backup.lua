#!lua flags=no-writes
-- Returns the bots, leagues, seasons, entrants, tokens and uploads, the log's length, each season's
-- count of fixtures, and the uploads that are yet to be versions, at one moment.
local entrants = {}
for i, league in ipairs(redis.call('HKEYS', key('leagues'))) do
  entrants[i] = redis.call('SMEMBERS', key('league', league, 'entrants'))
  table.insert(entrants[i], 1, league)
end
local submitted, uploads = {}, {}
for _, bot in ipairs(redis.call('HKEYS', key('bots'))) do
  local turns = redis.call('ZRANGE', key('bot', bot, 'uploads'), 0, -1, 'WITHSCORES')
  for i = 1, #turns, 2 do
    table.insert(submitted, { key = key('upload', bot, turns[i]), turn = tonumber(turns[i + 1]) })
  end
end
table.sort(submitted, function(a, b) return a.turn < b.turn end)
for i, upload in ipairs(submitted) do uploads[i] = redis.call('HGETALL', upload.key) end
local written = {}
for i, season in ipairs(redis.call('HKEYS', key('seasons'))) do
  written[i] = { season, redis.call('HLEN', key('season', season, 'fixtures')) }
end
local arrivals = {}
for i, id in ipairs(redis.call('ZRANGE', key('arrivals', 'received'), 0, -1)) do
  arrivals[i] = {
    redis.call('HGET', key('arrivals'), id),
    redis.call('HGET', key('arrival', id), 'received'),
  }
end
return {
  redis.call('HVALS', key('bots')),
  redis.call('HVALS', key('leagues')),
  redis.call('HVALS', key('seasons')),
  entrants,
  redis.call('HGETALL', key('tokens')),
  uploads,
  redis.call('HGETALL', key('uploads', 'current')),
  redis.call('XLEN', key('log')),
  written,
  arrivals,
}
