#!lua flags=no-writes
-- Returns {match, how many deals it has saved} for the oldest ARGV[1] leases of each referee.
local playing = {}
for _, referee in ipairs(live_referees()) do
  local leases = redis.call('XRANGE', key('referee', referee, 'leases'), '-', '+', 'COUNT', ARGV[1])
  for _, lease in ipairs(leases) do
    local match = lease[2][2]
    table.insert(playing, { match, redis.call('LLEN', key('match', match, 'steps')) })
  end
end
return playing
