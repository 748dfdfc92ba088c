#!lua
-- Every change to the uploads that are yet to be versions. The first argument names the change.
local ARRIVALS = key('arrivals')
local RECEIVED, LEASES = key('arrivals', 'received'), key('arrivals', 'leases')
local EXPECTED, SILENT = key('arrivals', 'expected'), key('arrivals', 'silent')

local change = {}

local function is_pending(id)
  return redis.call('HEXISTS', ARRIVALS, id) == 1
end

function change.expect(id)
  redis.call('ZADD', EXPECTED, exact(now()), id)
  redis.call('HDEL', SILENT, id)
end

function change.unexpect(id)
  redis.call('ZREM', EXPECTED, id)
  redis.call('HDEL', SILENT, id)
end

-- A silence counts from when it is noticed, since it may have been Redis that was away.
local function forget_silent(seconds)
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', EXPECTED, 0, exact(now() - seconds / 2))) do
    redis.call('HSETNX', SILENT, id, exact(now()))
    if now() - redis.call('HGET', SILENT, id) > tonumber(seconds) then change.unexpect(id) end
  end
end

function change.renew(id, seconds)
  if is_pending(id) then redis.call('HSET', LEASES, id, exact(now() + seconds)) end
end

function change.add(id, arrival, digest, new, came, seconds)
  local receipt = key('arrival', id)
  if redis.call('HGET', receipt, 'digest') ~= digest then
    redis.call('DEL', receipt)
    local time = exact(tonumber(came) or now())
    redis.call('HSET', receipt, 'digest', digest, 'new', new, 'received', time)
  end
  redis.call('PERSIST', receipt)
  change.unexpect(id)
  local received = redis.call('HGET', receipt, 'received')
  redis.call('HSET', ARRIVALS, id, arrival)
  redis.call('ZADD', RECEIVED, received, id)
  change.renew(id, seconds)
  return received
end

function change.claim(seconds)
  forget_silent(seconds)
  for _, id in ipairs(redis.call('ZRANGE', RECEIVED, 0, -1)) do
    if tonumber(redis.call('HGET', LEASES, id)) < now() then
      change.renew(id, seconds)
      return { redis.call('HGET', ARRIVALS, id), redis.call('ZSCORE', RECEIVED, id) }
    end
  end
end

function change.fail(id)
  return is_pending(id) and redis.call('HINCRBY', key('arrival', id), 'failures', 1) or 0
end

function change.note(id, bot, hash)
  local receipt = key('arrival', id)
  if redis.call('EXISTS', receipt) == 1 then
    redis.call('HSET', receipt, 'bot', bot, 'hash', hash)
  end
end

function change.remove(id, receipt_seconds)
  if redis.call('HDEL', ARRIVALS, id) == 0 then return end
  redis.call('ZREM', RECEIVED, id)
  redis.call('HDEL', LEASES, id)
  redis.call('EXPIRE', key('arrival', id), receipt_seconds)
end

return change[table.remove(ARGV, 1)](unpack(ARGV))
