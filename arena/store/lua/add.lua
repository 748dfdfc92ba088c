#!lua
-- Takes a name for an id, and with it runs the commands. Returns 0 if the name is another's. Any
-- further arguments are a limit and a command that counts: returns -1 if that has been reached.
local names, name, id, commands, most = unpack(ARGV)

local holder = redis.call('HGET', names, name)
if holder then return holder == id and 1 or 0 end
if most and redis.call(unpack(ARGV, 6)) >= tonumber(most) then return -1 end
redis.call('HSET', names, name, id)
run_all(cjson.decode(commands))
return 1
