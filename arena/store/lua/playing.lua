#!lua flags=no-writes
-- Returns whether each match is leased. A full Redis still runs this, but refuses a transaction.
local leased = {}
for i, match in ipairs(ARGV) do leased[i] = redis.call('HEXISTS', key('match', match), 'fence') end
return leased
