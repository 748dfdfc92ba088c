#!lua flags=no-writes
local referees = {}
for i, referee in ipairs(live_referees()) do
  local address, presence = unpack(redis.call('HMGET', key('referee', referee), 'address', 'presence'))
  referees[i] = { referee, address, presence, redis.call('XLEN', key('referee', referee, 'leases')) }
end
return referees
