#!lua
-- Returns 1 if a task should be sent: not if one is on its way, or if no worker is taking any.
local task, milliseconds, queue, longest = unpack(ARGV)

if redis.call('LLEN', queue) >= tonumber(longest) then return 0 end
return redis.call('SET', key('nudge', task), 1, 'NX', 'PX', milliseconds) and 1 or 0
