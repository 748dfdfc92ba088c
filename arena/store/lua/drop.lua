#!lua
-- Drops a casual match that has not begun: one that is held under the fence or, with a fence of 0,
-- one that is waiting. Any further arguments are the bots that were not ready.
local match, fence, reason = unpack(ARGV)

if redis.call('HEXISTS', key('match', match), 'attempts') == 1 then return 0 end
local party = take_out(match, fence)
if not party then return 0 end
if is_ladder_match(match) then
  for i = 4, #ARGV do redis.call('HINCRBY', key('casual', 'misses'), ARGV[i], 1) end
end
drop(match, party, reason, table.concat(ARGV, ' ', 4))
return 1
