#!lua flags=no-writes
-- Returns a scope's published fit, and the stamp and the size of its evidence.
local tables, scope = unpack(ARGV)

return {
  redis.call('HGET', key('fits'), scope) or '',
  (redis.call('GET', key('rebuilds')) or '0')
    .. ' ' .. (redis.call('HGET', key(tables, 'stamps'), scope) or ''),
  redis.call('HLEN', key(tables, 'versions', scope)),
  redis.call('HLEN', key(tables, 'sums', scope)),
}
