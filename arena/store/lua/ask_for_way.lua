#!lua
-- Notes what ladder matches are to give up: a number of slots, and a table of each of some bots.
local wanted, slots = key('casual', 'wanted'), table.remove(ARGV, 1)

unsaved('DEL', wanted)
if slots ~= '0' then unsaved('HSET', wanted, 'slots', slots) end
for _, bot in ipairs(ARGV) do unsaved('HSET', wanted, bot, 1) end
return 1
