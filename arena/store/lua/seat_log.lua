#!lua
-- Adds to a bot's logs, unless it has been erased while the match was in play.
local bot, entry, kept = unpack(ARGV)
if redis.call('EXISTS', key('bot', bot, 'uploads')) == 0 then return end
local logs = key('bot', bot, 'logs')
redis.call('LREM', logs, 0, entry)
redis.call('RPUSH', logs, entry)
redis.call('LTRIM', logs, -kept, -1)
