#!lua
-- Renews a referee's leases. Returns its oldest good fence, then the other referees' addresses.
local referee, address, presence = unpack(ARGV)

-- Any further arguments are the referees whose place it has taken.
for i = 4, #ARGV do redis.call('ZADD', key('referees'), 'XX', 0, ARGV[i]) end

local busy = redis.call('XLEN', key('referee', referee, 'leases')) > 0
if renew('referees', referee, busy) then
  redis.call('HSET', key('referee', referee), 'address', address, 'joined', next_fence())
end
set_changed(key('referee', referee), { presence = presence })

local reply = { redis.call('HGET', key('referee', referee), 'joined') }
for _, other in ipairs(live_referees()) do
  local other_address = redis.call('HGET', key('referee', other), 'address')
  if other_address ~= address then table.insert(reply, other_address) end
end
return reply
