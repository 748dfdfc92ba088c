#!lua flags=no-writes
-- Returns {match, why, the bots that were missing} for each of the casual matches that has been dropped.
local dropped = {}
for _, match in ipairs(ARGV) do
  if redis.call('EXISTS', key('match', match)) == 0 and not logged_result(match) then
    local why = redis.call('HMGET', key('match', match, 'dropped'), 'reason', 'missing')
    table.insert(dropped, { match, why[1] or 'it never began', why[2] or '' })
  end
end
return dropped
