#!lua flags=no-writes
-- Returns {match, how many deals it has saved} for the oldest ARGV[1] leases of each referee, and
-- of each runner that referees.
local playing = {}

local function add(kind, holder)
  local leases = redis.call('XRANGE', key(kind, holder, 'leases'), '-', '+', 'COUNT', ARGV[1])
  for _, lease in ipairs(leases) do
    local match = lease[2][2]
    if kind == 'referee' or lease[2][4] == '' then
      table.insert(playing, { match, redis.call('LLEN', key('match', match, 'steps')) })
    end
  end
end

for _, referee in ipairs(live_referees()) do add('referee', referee) end
for _, runner in ipairs(live_runners()) do add('runner', runner) end
return playing
