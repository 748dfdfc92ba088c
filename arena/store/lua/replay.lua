#!lua
-- Voids a settled match, unless it is void, and writes `fixture` in its place. Returns its match.
local match, void, fixture = unpack(ARGV)

local season = season_and_number(match)
local replay = redis.call('HGET', key('season', season, 'replays'), match)
if replay then return replay end
amend(match, 'void', void)
redis.call('SADD', key('seasons', 'open'), season)
return write_fixture(season, redis.call('HLEN', key('season', season, 'fixtures')) + 1, fixture)
