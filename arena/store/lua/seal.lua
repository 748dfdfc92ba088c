#!lua
-- Keeps what a form leaves behind. Past `most`, its sender's oldest goes, with any claim to it.
local hash, sealed, sender, seconds, most = unpack(ARGV)
local all = key('forms', 'of', sender)

redis.call('SET', key('sealed', hash), sealed, 'EX', seconds)
if sender == '' then return end
if redis.call('RPUSH', all, hash) > tonumber(most) then
  local oldest = redis.call('LPOP', all)
  redis.call('DEL', key('sealed', oldest), key('claim', oldest))
end
redis.call('EXPIRE', all, seconds)
