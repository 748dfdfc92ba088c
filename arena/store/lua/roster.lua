#!lua
-- Runs the commands of an import or an erasure, if the roster still has the mark that was read and
-- each of the `expected` fields of hashes its value. Returns whether it has been done.
local read, mark, expected, commands = unpack(ARGV)

local last = redis.call('GET', key('people', 'mark')) or ''
if last ~= read then return last == mark and 1 or 0 end
for _, each in ipairs(cjson.decode(expected)) do
  local hash, field, value = unpack(each)
  if (redis.call('HGET', hash, field) or '') ~= value then return 0 end
end
run_all(cjson.decode(commands))
redis.call('SET', key('people', 'mark'), mark)
return 1
