#!lua
-- Renews a referee's leases. Returns its oldest good fence, then the other referees' addresses.
local referee, address, presence, seconds, first = unpack(ARGV)

if redis.call('ZADD', key('referees'), exact(now() + seconds), referee) == 1 then
  redis.call('HSET', key('referee', referee), 'address', address, 'joined', next_fence())
end
redis.call('HSET', key('referee', referee), 'presence', presence)

local reply = { redis.call('HGET', key('referee', referee), 'joined') }
for _, other in ipairs(live_referees()) do
  local other_address = redis.call('HGET', key('referee', other), 'address')
  if other_address ~= address then
    table.insert(reply, other_address)
  elseif other ~= referee and first == '1' then
    redis.call('ZADD', key('referees'), 0, other)
  end
end
return reply
