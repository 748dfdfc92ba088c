#!lua
-- Sets when an assignment is next looked at, unless that has changed since it was read.
local id, read, next_look = unpack(ARGV)

if tonumber(redis.call('ZSCORE', key('assignments', 'due'), id)) == tonumber(read) then
  redis.call('ZADD', key('assignments', 'due'), next_look, id)
end
