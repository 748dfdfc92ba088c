#!lua
-- Strikes off one referee, or else all whose leases have run out, and queues their matches again.
-- Returns {address, matches} for each.
local leaver = ARGV[1]

local up = uptime() or 0
if not leaver and up <= GRACE_SECONDS then return {} end
-- A referee that went down with the rest of the service says nothing against its matches.
local blame = not leaver and up > LEASE_SECONDS + GRACE_SECONDS

local gone = leaver and { leaver }
  or redis.call('ZRANGE', key('referees'), '-inf', '(' .. exact(now()), 'BYSCORE')

local reaped = {}
for i, referee in ipairs(gone) do
  local address = redis.call('HGET', key('referee', referee), 'address')
  local leases = redis.call('XRANGE', key('referee', referee, 'leases'), '-', '+')
  for _, lease in ipairs(leases) do
    local match = lease[2][2]
    local blamed = blame and redis.call('HEXISTS', key('match', match), 'opened') == 1
    release(match, blamed and 'the referee at ' .. address .. ' died or froze' or '')
  end
  redis.call('ZREM', key('referees'), referee)
  -- A bot that was connected only to this referee is away through no fault of its own.
  redis.call('DEL', key('referee', referee), key('referee', referee, 'leases'), key('absent'))
  reaped[i] = { address, #leases }
end
return reaped
