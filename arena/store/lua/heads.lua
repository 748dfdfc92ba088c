#!lua flags=no-writes
-- Returns some of each party's waiting matches as {match, party}: the oldest `most`, oldest first.
local counts, youngest, season, most = unpack(ARGV)
most = tonumber(most)

local oldest = '-inf'
if season ~= '' then
  oldest = exact(season * FIXTURES_PER_SEASON)
  youngest = exact((season + 1) * FIXTURES_PER_SEASON - 1)
end

local heads, ages = {}, {}

local function keep_the_oldest()
  table.sort(heads, function(a, b) return ages[a[1]] < ages[b[1]] end)
  for i = #heads, most + 1, -1 do heads[i] = nil end
  if heads[most] then youngest = exact(ages[heads[most][1]]) end
end

for _, wanted in ipairs(cjson.decode(counts)) do
  local party, count = wanted[1], math.min(wanted[2], most)
  local found = redis.call(
    'ZRANGE', key('queue', party), oldest, youngest, 'BYSCORE', 'LIMIT', 0, count, 'WITHSCORES')
  for i = 1, #found, 2 do
    table.insert(heads, { found[i], party })
    ages[found[i]] = tonumber(found[i + 1])
  end
  if #heads >= 2 * most then keep_the_oldest() end
end
keep_the_oldest()
return heads
