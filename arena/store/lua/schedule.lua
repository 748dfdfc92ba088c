#!lua
-- Writes and queues a season's next fixtures, if exactly `written` are there already.
local season, written, rows = unpack(ARGV)

local fixtures = key('season', season, 'fixtures')
if redis.call('HLEN', fixtures) ~= tonumber(written) then return 0 end
for _, row in ipairs(cjson.decode(rows)) do
  local match, fixture, party = unpack(row)
  local _, number = season_and_number(match)
  redis.call('HSET', fixtures, number, fixture)
  for bot in bots_of(party) do redis.call('HINCRBY', key('season', season, 'owed'), bot, 1) end
  enqueue(match, party)
end
return 1
