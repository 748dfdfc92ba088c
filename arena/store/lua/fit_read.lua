#!lua flags=no-writes
-- Returns a scope's published fit, and the stamp and the size of its evidence.
local projections, scope = unpack(ARGV)

return {
  redis.call('HGET', key('fits'), scope) or '',
  (redis.call('GET', key('rebuilds')) or '0')
    .. ' ' .. (redis.call('HGET', key(projections, 'stamps'), scope) or ''),
  redis.call('HLEN', key(projections, 'versions', scope)),
  redis.call('HLEN', key(projections, 'sums', scope)),
}
