#!lua
-- Puts the projections `new` in the place of `old`, if they are wanted and are as they were read.
local new, old, position, rebuilds = unpack(ARGV)

-- Published projections never go back. But their position may be damaged, and then says nothing.
local function old_are_ahead()
  local theirs = redis.call('GET', key(old, 'position')) or '0-0'
  local entry = redis.pcall('XRANGE', key('log'), theirs, theirs)[1]
  return entry and entry[1] == theirs
    and redis.call('XRANGE', key('log'), '(' .. position, theirs, 'COUNT', 1)[1]
end

if not at_checkpoint(new, position, rebuilds) or old_are_ahead() then return 0 end
if redis.call('DEL', key(new, 'wanted')) == 0 then return 0 end
redis.call('INCR', key('rebuilds'))
for _, name in ipairs(redis.call('SMEMBERS', key(old, 'keys'))) do
  redis.call('UNLINK', key(old, name))
end
redis.call('DEL', key(old, 'keys'))
for _, name in ipairs(redis.call('SMEMBERS', key(new, 'keys'))) do
  redis.call('RENAME', key(new, name), key(old, name))
  redis.call('SMOVE', key(new, 'keys'), key(old, 'keys'), name)
end
return 1
