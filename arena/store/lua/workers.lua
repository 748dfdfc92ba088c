#!lua flags=no-writes
return redis.call('ZRANGE', key('workers'), exact(now()), '+inf', 'BYSCORE')
