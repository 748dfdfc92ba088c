#!lua
-- Revokes some holders' tokens: all but `keep`, or `only` that one. Returns how many, or -1 if
-- `keep` is not the first holder's.
local keep, only = table.remove(ARGV, 1), table.remove(ARGV, 1)

if keep ~= '' and redis.call('SISMEMBER', key('tokens', 'of', ARGV[1]), keep) == 0 then
  return -1
end
local count = 0
for _, holder in ipairs(ARGV) do
  local kept = redis.call('HGET', key('tokens', 'kept'), holder)
  for _, token in ipairs(redis.call('SMEMBERS', key('tokens', 'of', holder))) do
    if token ~= keep and (only == '' or token == only) then
      redis.call('HDEL', key('tokens'), token)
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
