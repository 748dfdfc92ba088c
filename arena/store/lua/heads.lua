#!lua flags=no-writes
-- Returns some of each party's waiting matches as {match, party}, oldest first.
local counts, youngest, season = unpack(ARGV)

local oldest = '-inf'
if season ~= '' then
  oldest = exact(season * FIXTURES_PER_SEASON)
  youngest = exact((season + 1) * FIXTURES_PER_SEASON - 1)
end

local heads, ages = {}, {}
for _, wanted in ipairs(cjson.decode(counts)) do
  local party, count = unpack(wanted)
  local found = redis.call(
    'ZRANGE', key('queue', party), oldest, youngest, 'BYSCORE', 'LIMIT', 0, count, 'WITHSCORES')
  for i = 1, #found, 2 do
    table.insert(heads, { found[i], party })
    ages[found[i]] = tonumber(found[i + 1])
  end
end
table.sort(heads, function(a, b) return ages[a[1]] < ages[b[1]] end)
return heads
