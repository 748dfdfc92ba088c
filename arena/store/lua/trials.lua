#!lua
-- Every change to the queue of trials. The first argument names the change.
--
-- An upload is `upload:BOT:HASH`, and its trial is known as `BOT HASH`. A trial is either waiting,
-- in `trials`, or playing: in `trials:playing`, and in its runner's slots. `bot:ID:uploads` and
-- `trials` are in the order of submission, which is counted in `uploads:count`. An upload that has
-- passed goes through the same queue, last, to have a fingerprint taken. Its state stays as it is.
local change = {}

local function upload_of(trial)
  return key('upload', (string.gsub(trial, ' ', ':')))
end

local function has_passed(trial)
  return redis.call('HGET', upload_of(trial), 'state') == 'passed'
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

-- Commits a verdict, which expects that the trial is still this runner's, and frees the slot.
function change.finish(transaction, runner, trial)
  if not commit(transaction) then return 0 end
  free_slot(runner, trial)
  return 1
end

function change.release(runner, trial, failure)
  if not free_slot(runner, trial) then return end
  local upload, bot, hash = upload_of(trial), string.match(trial, '(%S+) (%S+)')
  local given_up = failure ~= '' and redis.call('HINCRBY', upload, 'losses', 1) >= SUSPECT_FAILURES
  if has_passed(trial) then
    if not given_up then redis.call('ZADD', key('trials'), 'inf', trial) end
  elseif given_up then
    redis.call('HSET', upload, 'state', 'failed', 'failure', "the arena kept failing to hold its "
      .. "trial, which is not the bot's fault (" .. failure .. '): submit it again')
  else
    redis.call('HSET', upload, 'state', 'waiting')
    redis.call('ZADD', key('trials'), redis.call('ZSCORE', key('bot', bot, 'uploads'), hash), trial)
  end
end

function change.claim(runner, claim)
  for trial, holder in each_playing() do
    local has_slot = redis.call('SISMEMBER', key('runner', holder, 'slots'), 'trial ' .. trial) == 1
    if not (has_slot and is_live(holder)) then
      local blamed = redis.call('HINCRBY', upload_of(trial), 'deaths', 1) > DEATHS_OVERLOOKED
      change.release(holder, trial, blamed and 'its runner died or froze, time after time' or '')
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
  redis.call('HSET', upload_of(trial), 'claim', claim)
  if not has_passed(trial) then redis.call('HSET', upload_of(trial), 'state', 'playing') end
  return redis.call('HGETALL', upload_of(trial))
end

function change.ask(trial, rules)
  if not has_passed(trial) or redis.call('HEXISTS', key('trials', 'playing'), trial) == 1 then return end
  if redis.call('ZADD', key('trials'), 'inf', trial) == 1 then
    redis.call('HSET', upload_of(trial), 'fingerprint_for', rules, 'losses', 0, 'deaths', 0)
  end
end

function change.built(runner, trial)
  if redis.call('HGET', key('trials', 'playing'), trial) ~= runner then return end
  redis.call('HSET', upload_of(trial), 'built', 'true')
end

-- Ends a bot's trials, and forgets its uploads and its logs.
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

return change[table.remove(ARGV, 1)](unpack(ARGV))
