#!lua
-- Revokes some holders' tokens: all but `keep`, or `only` that one. Returns how many, or -1 if
-- `keep` is not the first holder's. Sessions go as the tokens do with which they were opened, and one
-- that needed no token goes unless only one token does.
local keep, only = table.remove(ARGV, 1), table.remove(ARGV, 1)

if keep ~= '' and redis.call('SISMEMBER', key('tokens', 'of', ARGV[1]), keep) == 0 then
  return -1
end

local function goes(token) return (keep == '' or token ~= keep) and (only == '' or token == only) end

local function end_sessions(holder)
  for _, hash in ipairs(redis.call('ZRANGE', key('sessions', 'of', holder), 0, -1)) do
    local session = redis.call('GET', key('session', hash))
    if not session or goes(cjson.decode(session).token) then
      redis.call('DEL', key('session', hash))
      redis.call('ZREM', key('sessions', 'of', holder), hash)
      redis.call('SET', key('tokens', 'revocation'), hash)
    end
  end
end

local count = 0
for _, holder in ipairs(ARGV) do
  end_sessions(holder)
  local kept = redis.call('HGET', key('tokens', 'kept'), holder)
  for _, token in ipairs(redis.call('SMEMBERS', key('tokens', 'of', holder))) do
    if goes(token) then
      redis.call('HDEL', key('tokens'), token)
      redis.call('HDEL', key('tokens', 'notes'), token)
      redis.call('SREM', key('tokens', 'of', holder), token)
      redis.call('SET', key('tokens', 'revocation'), token)
      -- Remembering every token would let any entrant fill the store by rotating.
      if holder == 'organiser' or token == kept then
        redis.call('SADD', key('tokens', 'revoked'), token)
      end
      count = count + 1
    end
  end
end
return count
