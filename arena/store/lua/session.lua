#!lua
-- Opens a session, unless the token that it comes from has been revoked. Returns 1 if it did.
local hash, holder, session, token, seconds, most = unpack(ARGV)
local all = key('sessions', 'of', holder)

if token ~= '' and redis.call('HEXISTS', key('tokens'), token) == 0 then return 0 end
redis.call('SET', key('session', hash), session, 'EX', seconds)
redis.call('ZADD', all, exact(now()), hash)
redis.call('EXPIRE', all, seconds)
for _, oldest in ipairs(redis.call('ZRANGE', all, 0, -most - 1)) do
  redis.call('DEL', key('session', oldest))
  redis.call('ZREM', all, oldest)
end
return 1
