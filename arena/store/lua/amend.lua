#!lua
-- Logs a void or a luck entry for a match that has a result. Returns 1 if `entry` is the one that
-- stands.
local match, kind, entry = unpack(ARGV)

local logged = redis.call('HGET', key('log', kind), match)
if logged then return logged == entry and 1 or 0 end
if not logged_result(match) or redis.call('HEXISTS', key('log', 'void'), match) == 1 then
  return 0
end
redis.call('XADD', key('log'), '*', 'entry', entry)
redis.call('HSET', key('log', kind), match, entry)
return 1
