#!lua flags=no-writes
local suspects = {}
for i, match in ipairs(redis.call('SMEMBERS', key('suspects'))) do
  suspects[i] = redis.call('HMGET', key('match', match), 'party', 'failures', 'failure', 'referee')
  table.insert(suspects[i], 1, match)
end
return suspects
