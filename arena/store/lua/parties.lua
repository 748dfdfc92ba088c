#!lua flags=no-writes
-- Returns the next waiting parties, and then the age of the last of them.
local after, count = unpack(ARGV)

local parties = redis.call('ZRANGE', key('queue'), after, '+inf', 'BYSCORE', 'LIMIT', 0, count)
table.insert(parties, parties[1] and redis.call('ZSCORE', key('queue'), parties[#parties]) or '')
return parties
