#!lua
-- Leases waiting matches to referees, and reserves their tables and slots. Another worker may have
-- been here since the placements were chosen, so each is checked again. Returns how many were made.
--
-- A match of the ladder never waits: it comes with the commands that make it, and those with the
-- count of casual matches that their worker saw.
local placements, count = unpack(ARGV)
if count and (redis.call('GET', key('casual', 'count')) or '0') ~= count then return 0 end

local open = {}
for _, referee in ipairs(live_referees()) do open[referee] = true end

-- A suspect is played alone, so that if its referee fails again there is no doubt why.
local suspects = {}
for _, match in ipairs(redis.call('SMEMBERS', key('suspects'))) do
  suspects[match] = true
  open[redis.call('HGET', key('match', match), 'referee') or ''] = nil
end

local function current_upload(bot)
  return redis.call('HGET', key('uploads', 'current'), bot)
end

-- A stand-in, `BOT@VERSION`, plays by an upload of that bot which need not be current.
local function real_id(bot)
  return string.match(bot, '^[^@]+')
end

local function is_retired(bot)
  local stored = redis.call('HGET', key('bots'), bot)
  return stored and cjson.decode(stored).retired
end

local seasons = {}

local function may_begin(match, party)
  if is_casual(match) then return true end
  local id = season_and_number(match)
  seasons[id] = seasons[id] or read_season(id)
  local season = seasons[id]
  for bot in bots_of(party) do
    if season.withdrawn[bot] then return false end
  end
  return season.halted == ''
end

local function fits(match, party, referee, tables, current, making)
  -- With no referee, its runner referees it.
  local hosted = open[referee] or (referee == '' and not suspects[match])
  if not (hosted and (making or is_waiting(match, party)) and may_begin(match, party)) then
    return false
  end
  if suspects[match] and redis.call('XLEN', key('referee', referee, 'leases')) > 0 then
    return false
  end
  for bot, most in pairs(tables) do
    if redis.call('SCARD', key('bot', bot, 'tables')) >= most then return false end
    if current_upload(bot) or is_retired(bot) then return false end
  end
  for bot, hash in pairs(current) do
    if bot == real_id(bot) and current_upload(bot) ~= hash then return false end
  end
  return true
end

-- Nothing, unless a slot would be left for each trial that waits.
local function least_busy_runner(uploads)
  local languages, able = {}, {}
  for bot, hash in pairs(uploads) do
    languages[#languages + 1] = language_of(key('upload', real_id(bot), hash))
  end
  for _, runner in ipairs(runners_for(languages)) do able[runner] = true end
  local best, least, free = nil, 1, 0
  for _, runner in ipairs(live_runners()) do
    local slots = tonumber(redis.call('HGET', key('runner', runner), 'slots'))
    local taken = redis.call('SCARD', key('runner', runner, 'slots'))
    if taken < slots then
      free = free + slots - taken
      if able[runner] and taken / slots < least then best, least = runner, taken / slots end
    end
  end
  return free > redis.call('ZCARD', key('trials')) and best
end

-- A match that has begun keeps the uploads that it began with.
local function fix_uploads(match, chosen)
  local attempts, before = unpack(redis.call('HMGET', key('match', match), 'attempts', 'uploads'))
  local uploads = attempts and before and cjson.decode(before) or {}
  for bot, hash in pairs(chosen) do uploads[bot] = uploads[bot] or hash end
  return uploads
end

local function assign(match, fence, referee, runner, uploads)
  local address = redis.call('HGET', key('referee', referee), 'address') or ''
  redis.call('HSET', key('match', match), 'runner', runner, 'uploads', uploads)
  redis.call('SADD', key('runner', runner, 'slots'), match)
  redis.call('XADD', key('runner', runner, 'leases'), fence .. '-0',
    'match', match, 'referee', address, 'uploads', uploads)
end

local function lease(match, party, referee, runner, uploads, making)
  local fence = next_fence()
  if making then run_all(making) else dequeue(match, party) end
  redis.call('HSET', key('match', match), 'referee', referee, 'fence', fence, 'party', party)
  if referee ~= '' then
    redis.call('XADD', key('referee', referee, 'leases'), fence .. '-0', 'match', match)
  end
  for bot in bots_of(party) do redis.call('SADD', key('bot', bot, 'tables'), match) end
  if runner then assign(match, fence, referee, runner, cjson.encode(uploads)) end
  if suspects[match] then open[referee] = nil end
end

local placed = 0
for _, placement in ipairs(cjson.decode(placements)) do
  local match, party, referee, tables, current, chosen, making = unpack(placement)
  if fits(match, party, referee, tables, current, making) then
    local uploads = next(chosen) and fix_uploads(match, chosen)
    local runner = uploads and least_busy_runner(uploads)
    if runner or not uploads then
      lease(match, party, referee, runner, uploads, making)
      placed = placed + 1
    end
  end
end
return placed
