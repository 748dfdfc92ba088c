#!lua flags=no-writes
-- Returns how many tables are reserved for each of the bots.
local counts = {}
for i, bot in ipairs(ARGV) do counts[i] = redis.call('SCARD', key('bot', bot, 'tables')) end
return counts
