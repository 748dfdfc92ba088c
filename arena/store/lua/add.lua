#!lua
-- Takes a name for an id, and with it runs the commands. Returns 0 if the name is another's.
local names, name, id, commands = unpack(ARGV)

local holder = redis.call('HGET', names, name)
if holder then return holder == id and 1 or 0 end
redis.call('HSET', names, name, id)
run_all(cjson.decode(commands))
return 1
