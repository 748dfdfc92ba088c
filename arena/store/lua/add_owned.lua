#!lua
-- As `add`, for an owner's bot. Returns -1 if the owner's quota is used up: `spare` retired bots
-- do not count against it.
local names, name, id, commands, owner, quota, spare = unpack(ARGV)

local holder = redis.call('HGET', names, name)
if holder then return holder == id and 1 or 0 end

local owned = redis.call('SMEMBERS', key('owner', owner, 'bots'))
local retired = 0
for _, bot in ipairs(owned) do
  if cjson.decode(redis.call('HGET', key('bots'), bot)).retired then retired = retired + 1 end
end
if #owned - math.min(retired, tonumber(spare)) >= tonumber(quota) then return -1 end

redis.call('HSET', names, name, id)
redis.call('SADD', key('owner', owner, 'bots'), id)
run_all(cjson.decode(commands))
return 1
