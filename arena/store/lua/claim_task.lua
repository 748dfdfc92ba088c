#!lua
-- Returns 1 if a task should be sent: not if one is on its way, or if no worker is taking any.
-- With no queue, the caller is to do the task itself.
local task, seconds, queue, longest = unpack(ARGV)

if queue and redis.call('LLEN', queue) >= tonumber(longest) then return 0 end
local claimed = redis.call('GET', key('nudge', task))
if claimed and math.abs(now() - claimed) < tonumber(seconds) then return 0 end
unsaved('SET', key('nudge', task), exact(now()))
return 1
