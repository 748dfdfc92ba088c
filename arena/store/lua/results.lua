#!lua flags=no-writes
local results = {}
for i, match in ipairs(ARGV) do results[i] = logged_result(match) or '' end
return results
