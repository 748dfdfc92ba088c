#!lua
-- Every change to a bot's uploads. The first argument names the change.
--
-- An upload is `upload:BOT:HASH`, and its trial is known as `BOT HASH`. A trial is either waiting,
-- in `trials`, or playing: in `trials:playing`, and in its runner's slots. `bot:ID:uploads` and
-- `trials` are in the order of submission, which is counted in `uploads:count`.
local TIMES_KEPT = 100
local TRIALS_LOOKED_AT = 100

local change = {}

local function upload_of(trial)
  return key('upload', (string.gsub(trial, ' ', ':')))
end

local function turn_of(bot, hash)
  return tonumber(redis.call('ZSCORE', key('bot', bot, 'uploads'), hash))
end

local function times_of(bot, hash)
  return cjson.decode(redis.call('HGET', key('upload', bot, hash), 'times') or '[]')
end

-- Notes that the owner asked for this upload to play. The times are kept as text, to stay exact.
-- An upload that was held up may be added after one that came later.
local function note_time(bot, hash, time)
  local times = times_of(bot, hash)
  local place = #times
  while place > 0 and tonumber(times[place]) > tonumber(time) do place = place - 1 end
  if tonumber(times[place]) == tonumber(time) then return end
  table.insert(times, place + 1, time)
  if #times > TIMES_KEPT then table.remove(times, 2) end
  redis.call('HSET', key('upload', bot, hash), 'times', cjson.encode(times))
end

local function asked_for_later(bot, hash, other)
  local ours = tonumber(table.remove(times_of(bot, hash))) or 0
  local theirs = tonumber(table.remove(times_of(bot, other))) or 0
  return ours > theirs or (ours == theirs and turn_of(bot, hash) > turn_of(bot, other))
end

local function read_bot(bot)
  return cjson.decode(redis.call('HGET', key('bots'), bot))
end

local function write_bot(value)
  -- cjson would write an empty list as an object.
  if value.games and #value.games == 0 then value.games = nil end
  redis.call('HSET', key('bots'), value.id, cjson.encode(value))
end

local function make_current(bot, hash)
  local value = read_bot(bot)
  value.version = string.sub(hash, 1, 12)
  value.games = cjson.decode(redis.call('HGET', key('upload', bot, hash), 'games'))
  write_bot(value)
  redis.call('HSET', key('uploads', 'current'), bot, hash)
  local language = language_of(key('upload', bot, hash))
  if language then
    redis.call('HSET', key('uploads', 'languages'), bot, language)
  else
    redis.call('HDEL', key('uploads', 'languages'), bot)
  end
end

local function make_current_if_latest(bot, hash)
  local current = redis.call('HGET', key('uploads', 'current'), bot)
  if not current or asked_for_later(bot, hash, current) then make_current(bot, hash) end
end

local function queue_trial(trial)
  redis.call('HSET', upload_of(trial), 'state', 'waiting')
  redis.call('ZADD', key('trials'), turn_of(string.match(trial, '(%S+) (%S+)')), trial)
end

local function fail(trial, failure)
  redis.call('HSET', upload_of(trial), 'state', 'failed', 'failure', failure)
end

local function is_live(runner)
  return (tonumber(redis.call('ZSCORE', key('runners'), runner)) or 0) >= now()
end

-- Returns whether the trial was this runner's.
local function free_slot(runner, trial)
  if redis.call('HGET', key('trials', 'playing'), trial) ~= runner then return false end
  redis.call('SREM', key('runner', runner, 'slots'), 'trial ' .. trial)
  redis.call('HDEL', key('trials', 'playing'), trial)
  redis.call('HDEL', upload_of(trial), 'claim', 'built')
  return true
end

local function each_playing()
  local flat, runners = redis.call('HGETALL', key('trials', 'playing')), {}
  for i = 1, #flat, 2 do runners[flat[i]] = flat[i + 1] end
  return pairs(runners)
end

local function oldest_trial_for(runner)
  for _, trial in ipairs(redis.call('ZRANGE', key('trials'), 0, TRIALS_LOOKED_AT)) do
    for _, able in ipairs(runners_for({ language_of(upload_of(trial)) })) do
      if able == runner then return trial end
    end
  end
end

function change.add(bot, hash, received, ...)
  if read_bot(bot).retired then return end
  local upload = key('upload', bot, hash)
  local state, first, last = unpack(redis.call('HMGET', upload, 'state', 'received', 'submitted'))
  for _, time in ipairs(times_of(bot, hash)) do
    if tonumber(time) == tonumber(received) then return redis.call('HGETALL', upload) end
  end
  if not state then redis.call('HSET', upload, ...) end
  if not first or tonumber(received) < tonumber(first) then
    redis.call('HSET', upload, 'received', received)
  end
  if not last or tonumber(received) > tonumber(last) then
    redis.call('HSET', upload, 'submitted', received)
  end
  note_time(bot, hash, received)
  redis.call('ZADD', key('bot', bot, 'uploads'), redis.call('INCR', key('uploads', 'count')), hash)
  if state == 'passed' then
    make_current_if_latest(bot, hash)
  elseif not state or state == 'failed' then
    redis.call('HDEL', upload, 'failure', 'output', 'losses')
    queue_trial(bot .. ' ' .. hash)
  end
  return redis.call('HGETALL', upload)
end

function change.release(runner, trial, failure)
  if not free_slot(runner, trial) then return end
  if failure ~= '' and redis.call('HINCRBY', upload_of(trial), 'losses', 1) >= SUSPECT_FAILURES then
    fail(trial, "the arena kept failing to hold its trial, which is not the bot's fault ("
      .. failure .. '): submit it again')
  else
    queue_trial(trial)
  end
end

function change.claim(runner, claim)
  for trial, holder in each_playing() do
    local has_slot = redis.call('SISMEMBER', key('runner', holder, 'slots'), 'trial ' .. trial) == 1
    if not (has_slot and is_live(holder)) then
      change.release(holder, trial, 'its runner was lost')
    elseif redis.call('HGET', upload_of(trial), 'claim') == claim then
      return redis.call('HGETALL', upload_of(trial))
    end
  end
  local slots = tonumber(redis.call('HGET', key('runner', runner), 'slots')) or 0
  if not is_live(runner) or redis.call('SCARD', key('runner', runner, 'slots')) >= slots then
    return
  end
  local trial = oldest_trial_for(runner)
  if not trial then return end
  redis.call('ZREM', key('trials'), trial)
  redis.call('SADD', key('runner', runner, 'slots'), 'trial ' .. trial)
  redis.call('HSET', key('trials', 'playing'), trial, runner)
  redis.call('HSET', upload_of(trial), 'state', 'playing', 'claim', claim)
  return redis.call('HGETALL', upload_of(trial))
end

function change.built(runner, trial)
  if redis.call('HGET', key('trials', 'playing'), trial) ~= runner then return end
  redis.call('HSET', upload_of(trial), 'built', 'true')
end

-- The rest of the arguments are what the trial found, as names and values.
function change.finish(runner, bot, hash, failure, ...)
  local trial = bot .. ' ' .. hash
  if not free_slot(runner, trial) then return end
  redis.call('HSET', upload_of(trial), ...)
  if read_bot(bot).retired then failure = 'the bot was retired' end
  if failure ~= '' then return fail(trial, failure) end
  redis.call('HSET', upload_of(trial), 'state', 'passed')
  make_current_if_latest(bot, hash)
end

function change.choose(bot, hash)
  if read_bot(bot).retired or redis.call('HGET', key('upload', bot, hash), 'state') ~= 'passed' then
    return 0
  end
  note_time(bot, hash, exact(now()))
  make_current(bot, hash)
  return 1
end

function change.retire(bot)
  local value = read_bot(bot)
  value.retired = true
  write_bot(value)
  redis.call('HDEL', key('uploads', 'current'), bot)
  redis.call('HDEL', key('uploads', 'languages'), bot)
  for _, league in ipairs(redis.call('HKEYS', key('leagues'))) do
    redis.call('SREM', key('league', league, 'entrants'), bot)
  end
  for _, hash in ipairs(redis.call('ZRANGE', key('bot', bot, 'uploads'), 0, -1)) do
    local trial = bot .. ' ' .. hash
    if redis.call('ZREM', key('trials'), trial) == 1 then fail(trial, 'the bot was retired') end
  end
end

function change.erase(bot)
  for _, hash in ipairs(redis.call('ZRANGE', key('bot', bot, 'uploads'), 0, -1)) do
    local trial = bot .. ' ' .. hash
    local runner = redis.call('HGET', key('trials', 'playing'), trial)
    if runner then free_slot(runner, trial) end
    redis.call('ZREM', key('trials'), trial)
    redis.call('DEL', upload_of(trial))
  end
  redis.call('HDEL', key('uploads', 'current'), bot)
  redis.call('HDEL', key('uploads', 'languages'), bot)
  redis.call('DEL', key('bot', bot, 'uploads'), key('bot', bot, 'logs'))
end

-- A match may still be in play when its bot is erased.
function change.log(bot, entry, kept)
  if redis.call('EXISTS', key('bot', bot, 'uploads')) == 0 then return end
  local logs = key('bot', bot, 'logs')
  redis.call('LREM', logs, 0, entry)
  redis.call('RPUSH', logs, entry)
  redis.call('LTRIM', logs, -kept, -1)
end

return change[table.remove(ARGV, 1)](unpack(ARGV))
