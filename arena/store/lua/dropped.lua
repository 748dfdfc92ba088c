#!lua flags=no-writes
-- Returns {match, why} for each of the casual matches that has been dropped.
local dropped = {}
for _, match in ipairs(ARGV) do
  if redis.call('EXISTS', key('match', match)) == 0 and not logged_result(match) then
    local reason = redis.call('GET', key('match', match, 'dropped'))
    table.insert(dropped, { match, reason or 'it never began' })
  end
end
return dropped
