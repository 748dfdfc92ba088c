#!lua flags=no-writes
-- Returns the open seasons, but for those that have been put off until later.
local later, due = {}, {}
for _, id in ipairs(redis.call('ZRANGE', key('seasons', 'later'), exact(now()), '+inf', 'BYSCORE')) do
  later[id] = true
end
for _, id in ipairs(redis.call('SMEMBERS', key('seasons', 'open'))) do
  if not later[id] then table.insert(due, redis.call('HGET', key('seasons'), id)) end
end
return due
