#!lua
-- Puts the tables `new` in the place of `old`, if they are wanted and are at the position.
local new, old, position = unpack(ARGV)

if (redis.call('GET', key(new, 'position')) or '0-0') ~= position then return 0 end
if redis.call('DEL', key(new, 'wanted')) == 0 then return 0 end
for _, name in ipairs(redis.call('SMEMBERS', key(old, 'keys'))) do
  redis.call('UNLINK', key(old, name))
end
redis.call('DEL', key(old, 'keys'))
for _, name in ipairs(redis.call('SMEMBERS', key(new, 'keys'))) do
  redis.call('RENAME', key(new, name), key(old, name))
  redis.call('SMOVE', key(new, 'keys'), key(old, 'keys'), name)
end
return 1
