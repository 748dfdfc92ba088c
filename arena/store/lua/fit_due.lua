#!lua flags=no-writes
-- Returns the scope whose fit is longest overdue, if any is.
local due = key(ARGV[1], 'due')
return redis.call('ZRANGE', due, '-inf', exact(now()), 'BYSCORE', 'LIMIT', 0, 1)[1] or ''
