-- This stands before every script, after the constants of scripts.py.
--
-- A match that is not settled is either waiting, in `queue:PARTY`, or leased: its hash `match:ID`
-- has a referee and a fence, it is in `referee:ID:leases`, and in `bot:ID:tables` of each bot.
-- While its season is halted, it waits in `season:ID:parked` instead, where no search meets it.
-- With uploaded bots it also has a runner, and is in `runner:ID:leases` and `runner:ID:slots`.
-- If the runner referees it too, its referee is empty.
-- A casual match is numbered by season 0, and waits in `casual:waiting`. It may also be dropped.

-- The last argument is the time, or empty for Redis's own.
local given_time = table.remove(ARGV)

local function now()
  if given_time ~= '' then return tonumber(given_time) end
  local time = redis.call('TIME')
  return time[1] + time[2] / 1e6
end

local function key(...)
  return 'arena:' .. table.concat({ ... }, ':')
end

-- Lua's own way of writing a number keeps only 14 digits.
local function exact(number)
  return string.format('%.17g', number)
end

local function run_all(commands)
  for _, command in ipairs(commands) do redis.call(unpack(command)) end
end

-- Runs the writes of a `Transaction`, if each of its reads has the same reply. Returns whether so.
local function commit(transaction)
  local expected, writes = unpack(cjson.decode(transaction))
  for _, read in ipairs(expected) do
    if tostring(redis.call(unpack(read, 2)) or '') ~= read[1] then return false end
  end
  run_all(writes)
  return true
end

-- For what is said again within seconds, and so is not worth a write to disk or to a replica.
local function unsaved(...)
  redis.set_repl(redis.REPL_NONE)
  local reply = redis.call(...)
  redis.set_repl(redis.REPL_ALL)
  return reply
end

-- Redis writes a field to disk even if it has that value already.
local function set_changed(hash, fields)
  for field, value in pairs(fields) do
    if redis.call('HGET', hash, field) ~= value then redis.call('HSET', hash, field, value) end
  end
end

-- Keeps a referee or a runner live, and returns whether it is new. Only one that is `busy` has
-- anything to lose if Redis restarts, and has not heard from it lately.
local function renew(kind, id, busy)
  local new = not redis.call('ZSCORE', key(kind), id)
  local write = (new or busy) and redis.call or unsaved
  write('ZADD', key(kind), exact(now() + LEASE_SECONDS), id)
  return new
end

local function bots_of(party)
  return string.gmatch(party, '%S+')
end

local function season_and_number(match)
  return string.match(match, '(%d+)-(%d+)')
end

local function is_casual(match)
  return season_and_number(match) == NO_SEASON
end

-- Whether the ladder made it, and so may have to give its games back to the bots' budgets.
local function is_ladder_match(match)
  return redis.call('HEXISTS', key('match', match), 'charge') == 1
    or redis.call('HEXISTS', key('match', match), 'refund') == 1
end

local function read_season(season)
  return cjson.decode(redis.call('HGET', key('seasons'), season))
end

-- A fixture is `ROUND BOT BOT`, or `ROUND/MATCH BOT BOT` if it is a replay. A casual match
-- has `@TERMS` after that first word.
local function fixture_of(match)
  local season, number = season_and_number(match)
  return redis.call('HGET', key('season', season, 'fixtures'), number)
end

local function replayed_by(fixture)
  return string.match(fixture, '/([%d-]+)')
end

local function party_of(fixture)
  local bots = {}
  for bot in string.gmatch(fixture, ' (%S+)') do table.insert(bots, bot) end
  table.sort(bots)
  return table.concat(bots, ' ')
end

-- It follows the time, so that no fence is used again even if Redis loses its last writes.
local function next_fence()
  local last = tonumber(redis.call('GET', key('fence')) or 0)
  local fence = exact(math.max(last + 1, math.floor(now() * 1e6)))
  redis.call('SET', key('fence'), fence)
  return fence
end

local function is_waiting(match, party)
  if is_casual(match) then return redis.call('SISMEMBER', key('casual', 'waiting'), match) == 1 end
  return redis.call('ZSCORE', key('queue', party), match) ~= false
end

local function holds(match, fence)
  return redis.call('HGET', key('match', match), 'fence') == fence
end

local function enqueue(match, party)
  local season, number = season_and_number(match)
  if season == NO_SEASON then return redis.call('SADD', key('casual', 'waiting'), match) end
  local age = exact(season * FIXTURES_PER_SEASON + number)
  if redis.call('HEXISTS', key('seasons', 'parked'), season) == 1 then
    redis.call('ZADD', key('season', season, 'parked'), age, match)
    redis.call('SREM', key('suspects'), match)
    return
  end
  redis.call('ZADD', key('queue', party), age, match)
  redis.call('ZADD', key('queue'), 'LT', age, party)
  redis.call('INCR', key('queue', 'depth'))
end

local function write_fixture(season, number, fixture)
  local match, party = season .. '-' .. number, party_of(fixture)
  redis.call('HSET', key('season', season, 'fixtures'), number, fixture)
  local replayed = replayed_by(fixture)
  if replayed then redis.call('HSET', key('season', season, 'replays'), replayed, match) end
  for bot in bots_of(party) do redis.call('HINCRBY', key('season', season, 'owed'), bot, 1) end
  enqueue(match, party)
  return match
end

local function dequeue(match, party)
  if is_casual(match) then return redis.call('SREM', key('casual', 'waiting'), match) end
  redis.call('ZREM', key('queue', party), match)
  local head = redis.call('ZRANGE', key('queue', party), 0, 0, 'WITHSCORES')
  if head[1] then
    redis.call('ZADD', key('queue'), head[2], party)
  else
    redis.call('ZREM', key('queue'), party)
  end
  redis.call('DECR', key('queue', 'depth'))
end

local function free_slot_and_tickets(match, fence, runner)
  redis.call('XDEL', key('runner', runner, 'leases'), fence .. '-0')
  redis.call('SREM', key('runner', runner, 'slots'), match)
  for _, ticket in ipairs(redis.call('SMEMBERS', key('match', match, 'tickets'))) do
    redis.call('HDEL', key('tickets'), ticket)
  end
  redis.call('DEL', key('match', match, 'tickets'))
  redis.call('HDEL', key('match', match), 'runner')
end

-- Every way out of a lease comes through here. Returns the party.
local function free_tables(match)
  local referee, fence, party, runner =
    unpack(redis.call('HMGET', key('match', match), 'referee', 'fence', 'party', 'runner'))
  if runner then free_slot_and_tickets(match, fence, runner) end
  if referee ~= '' then redis.call('XDEL', key('referee', referee, 'leases'), fence .. '-0') end
  for bot in bots_of(party) do redis.call('SREM', key('bot', bot, 'tables'), match) end
  redis.call('HDEL', key('match', match), 'referee', 'fence', 'opened')
  return party
end

-- Takes a match from its lease or, with a fence of 0, from its wait. Returns the party if it did.
local function take_out(match, fence)
  if holds(match, fence) then return free_tables(match) end
  local fixture = fence == '0' and fixture_of(match)
  local party = fixture and party_of(fixture)
  if not (party and is_waiting(match, party)) then return nil end
  dequeue(match, party)
  return party
end

-- Notes for each bot what kind of match its last was and, of the ladder's, its end and its length.
local function end_casual(match, party)
  redis.call('SREM', key('casual', 'ladder'), match)
  local asked = redis.call('SREM', key('casual', 'asked'), match) == 1
  local took = now() - (redis.call('HGET', key('match', match), 'made') or now())
  for bot in bots_of(party) do
    if asked then
      redis.call('SADD', key('casual', 'challenged'), bot)
    elseif is_ladder_match(match) then
      redis.call('SREM', key('casual', 'challenged'), bot)
      redis.call('HSET', key('casual', 'rests'), bot, exact(now()), bot .. ' took', exact(took))
    end
  end
end

-- Takes a match's `Charge` off the budgets of all but some bots.
local function refund(match, but_for)
  local charge, commands = unpack(redis.call('HMGET', key('match', match), 'charge', 'refund'))
  -- Release 0.1.0 kept, for each bot, the commands that would do it.
  commands = cjson.decode(commands or '{}')
  charge = charge and cjson.decode(charge) or { budgets = {} }
  for bot in bots_of(but_for) do charge.budgets[bot], commands[bot] = nil, nil end
  for _, each in pairs(commands) do run_all(each) end
  for _, budgets in pairs(charge.budgets) do
    for _, budget in ipairs(budgets) do
      if redis.call('HEXISTS', charge.day, budget) == 1 then
        redis.call('HINCRBY', charge.day, budget, -charge.games)
      end
    end
  end
end

-- The bots that were `missing` are kept by id, since they may be renamed.
local function drop(match, party, reason, missing)
  end_casual(match, party)
  refund(match, missing)
  local replayed = replayed_by(fixture_of(match))
  if replayed then redis.call('HDEL', key('season', NO_SEASON, 'replays'), replayed) end
  redis.call('SREM', key('suspects'), match)
  redis.call('DEL', key('match', match))
  redis.call('HSET', key('match', match, 'dropped'), 'reason', reason, 'missing', missing)
  redis.call('EXPIRE', key('match', match, 'dropped'), REASON_KEPT_SECONDS)
end

-- `failure` is empty if the match is not to blame.
local function release(match, failure)
  if is_ladder_match(match) and redis.call('HEXISTS', key('match', match), 'attempts') == 0 then
    return drop(match, free_tables(match), failure ~= '' and failure or 'it could not begin', '')
  end
  if failure ~= '' then
    redis.call('HSET', key('match', match), 'failure', failure)
    if redis.call('HINCRBY', key('match', match), 'failures', 1) >= SUSPECT_FAILURES then
      redis.call('SADD', key('suspects'), match)
    end
  end
  enqueue(match, free_tables(match))
end

local function logged_result(match)
  local season, number = season_and_number(match)
  local position = redis.call('HGET', key('season', season, 'results'), number)
  return position and redis.call('XRANGE', key('log'), position, position)[1][2][2]
end

-- Logs a void or a luck entry for a match that has a result. Returns whether `entry` is the one
-- that stands.
local function amend(match, kind, entry)
  local logged = redis.call('HGET', key('log', kind), match)
  if logged then return logged == entry end
  if not logged_result(match) or redis.call('HEXISTS', key('log', 'void'), match) == 1 then
    return false
  end
  redis.call('XADD', key('log'), '*', 'entry', entry)
  redis.call('HSET', key('log', kind), match, entry)
  if kind == 'void' and not is_casual(match) then
    local season = season_and_number(match)
    redis.call('INCR', key('season', season, 'voids'))
    -- It may leave a knockout's tie level, and so owing a match.
    redis.call('SADD', key('seasons', 'open'), season)
  end
  return true
end

local function live_referees()
  return redis.call('ZRANGE', key('referees'), exact(now()), '+inf', 'BYSCORE')
end

local function live_runners()
  return redis.call('ZRANGE', key('runners'), exact(now()), '+inf', 'BYSCORE')
end

-- The runners that can build uploads in all these languages. If none can, any will do: it fails
-- with the reason, where waiting would hold up whatever is next.
local function runners_for(languages)
  local live, able = live_runners(), {}
  for _, runner in ipairs(live) do
    local has, lacks = redis.call('HGET', key('runner', runner), 'languages') or '', false
    for _, language in ipairs(languages) do
      lacks = lacks or not string.find(' ' .. has .. ' ', ' ' .. language .. ' ', 1, true)
    end
    if not lacks then table.insert(able, runner) end
  end
  return able[1] and able or live
end

local function language_of(upload)
  local language = redis.call('HGET', upload, 'language')
  return language ~= '' and language or nil
end

-- For how long the service has been up without a break; nil if this is an outage. Each script that
-- judges by it asks for itself, since its caller may have stood still for any length of time.
local function uptime()
  local last, since = unpack(redis.call('HMGET', key('awake'), 'last', 'since'))
  if last and math.abs(now() - last) <= OUTAGE_SECONDS then return now() - since end
end

-- Whether some projections are still as they were read.
local function at_checkpoint(projections, position, rebuilds)
  return (redis.call('GET', key(projections, 'position')) or '0-0') == position
    and (redis.call('GET', key('rebuilds')) or '0') == rebuilds
end
