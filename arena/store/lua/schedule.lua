#!lua
-- Writes and queues a season's next fixtures, if exactly `written` are there already.
local season, written, rows = unpack(ARGV)

if redis.call('HLEN', key('season', season, 'fixtures')) ~= tonumber(written) then return 0 end
for i, fixture in ipairs(cjson.decode(rows)) do write_fixture(season, written + i, fixture) end
return 1
