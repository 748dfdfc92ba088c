#!lua
-- Every change to the runners. The first argument names the change.
local change = {}

local function no_recent_outage()
  return (uptime() or 0) > LEASE_SECONDS + GRACE_SECONDS
end

local function release_from_the_dead(match)
  local referee, opened = unpack(redis.call('HMGET', key('match', match), 'referee', 'opened'))
  local taken_up = redis.call('EXISTS', key('match', match, 'tickets')) == 1
    or (referee == '' and opened)
  local blamed = no_recent_outage() and taken_up
    and redis.call('HINCRBY', key('match', match), 'deaths', 1) > DEATHS_OVERLOOKED
  release(match, blamed and 'its runner died or froze, time after time' or '')
end

-- Its trials are queued again by the next runner that looks for one.
local function strike_off(runner, let_go)
  local leases = redis.call('XRANGE', key('runner', runner, 'leases'), '-', '+')
  for _, lease in ipairs(leases) do let_go(lease[2][2]) end
  redis.call('ZREM', key('runners'), runner)
  redis.call(
    'DEL', key('runner', runner), key('runner', runner, 'slots'), key('runner', runner, 'leases'))
  return #leases
end

function change.beat(runner, label, slots, runtime, problem, languages, counts)
  local busy = redis.call('EXISTS', key('runner', runner, 'slots')) == 1
  renew('runners', runner, busy)
  set_changed(key('runner', runner), {
    name = label, slots = slots, runtime = runtime, problem = problem, languages = languages,
    counts = counts })
end

function change.ticket(match, fence, bot, hash, bearer)
  local runner, uploads = unpack(redis.call('HMGET', key('match', match), 'runner', 'uploads'))
  if not (holds(match, fence) and runner and cjson.decode(uploads)[bot]) then return 0 end
  redis.call('HSET', key('tickets'), hash, bearer)
  redis.call('SADD', key('match', match, 'tickets'), hash)
  return 1
end

function change.give_up(match, fence, failure)
  if not holds(match, fence) then return end
  local runner = redis.call('HGET', key('match', match), 'runner')
  if tonumber(redis.call('ZSCORE', key('runners'), runner)) < now() then
    return release_from_the_dead(match)
  end
  local in_service = redis.call('HGET', key('runner', runner), 'slots') ~= '0'
  release(match, in_service and no_recent_outage() and failure or '')
end

function change.reap()
  if (uptime() or 0) <= GRACE_SECONDS then return {} end
  local reaped = redis.call('ZRANGE', key('runners'), '-inf', '(' .. exact(now()), 'BYSCORE')
  for i, runner in ipairs(reaped) do
    local label = redis.call('HGET', key('runner', runner), 'name')
    reaped[i] = { label, strike_off(runner, release_from_the_dead) }
  end
  return reaped
end

function change.expire(...)
  for _, runner in ipairs({ ... }) do redis.call('ZADD', key('runners'), 'XX', 0, runner) end
end

function change.leave(runner)
  strike_off(runner, function(match) release(match, '') end)
end

return change[table.remove(ARGV, 1)](unpack(ARGV))
