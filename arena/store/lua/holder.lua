#!lua flags=no-writes
local match, fence = unpack(ARGV)

return holds(match, fence) and redis.call('HGET', key('match', match), 'referee') or ''
