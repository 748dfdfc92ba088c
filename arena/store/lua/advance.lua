#!lua
-- Moves some projections from one position of the log to a later one, by running the commands.
local projections, start, rebuilds, finish, encoded = unpack(ARGV)

if not at_checkpoint(projections, start, rebuilds) then return 0 end
local commands = cjson.decode(encoded)
table.insert(commands, { 'SET', key(projections, 'position'), finish })
run_all(commands)

local written = {}
for _, command in ipairs(commands) do written[command[2]] = true end
for name in pairs(written) do
  redis.call('SADD', key(projections, 'keys'), string.sub(name, #key(projections, '') + 1))
end
return 1
