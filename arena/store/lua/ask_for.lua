#!lua
-- Makes a casual match by running the commands, if its number is the next, and has it wait.
local number, fixture, commands = unpack(ARGV)

local match = NO_SEASON .. '-' .. number
if tonumber(redis.call('GET', key('casual', 'count')) or 0) ~= number - 1 then
  return fixture_of(match) == fixture and 1 or 0
end
redis.call('SET', key('casual', 'count'), number)
run_all(cjson.decode(commands))
enqueue(match, party_of(fixture))
return 1
