#!lua
-- Leases waiting matches to referees and reserves their tables. Another worker may have been here
-- since the placements were chosen, so each is checked again. Returns how many were made.
local open = {}
for _, referee in ipairs(live_referees()) do open[referee] = true end

-- A suspect is played alone, so that if its referee fails again there is no doubt why.
local suspects = {}
for _, match in ipairs(redis.call('SMEMBERS', key('suspects'))) do
  suspects[match] = true
  open[redis.call('HGET', key('match', match), 'referee') or ''] = nil
end

local function fits(match, party, referee, tables)
  if not (open[referee] and is_waiting(match, party)) then return false end
  if suspects[match] and redis.call('XLEN', key('referee', referee, 'leases')) > 0 then
    return false
  end
  for bot, most in pairs(tables) do
    if redis.call('SCARD', key('bot', bot, 'tables')) >= most then return false end
  end
  return true
end

local placed = 0
for _, placement in ipairs(cjson.decode(ARGV[1])) do
  local match, party, referee = unpack(placement)
  if fits(unpack(placement)) then
    local fence = next_fence()
    dequeue(match, party)
    redis.call('HSET', key('match', match), 'referee', referee, 'fence', fence, 'party', party)
    redis.call('XADD', key('referee', referee, 'leases'), fence .. '-0', 'match', match)
    for bot in bots_of(party) do redis.call('SADD', key('bot', bot, 'tables'), match) end
    if suspects[match] then open[referee] = nil end
    placed = placed + 1
  end
end
return placed
