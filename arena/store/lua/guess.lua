#!lua
-- Judges an invitation code, unless its host has guessed wrong `most` times in this minute.
local code, host, most = unpack(ARGV)
local guesses = key('guesses', host, exact(math.floor(now() / 60)))

if tonumber(redis.call('GET', guesses) or 0) >= tonumber(most) then return 'spent' end
if redis.call('HGET', key('registration'), 'code') == code then return 'right' end
redis.call('INCR', guesses)
redis.call('EXPIRE', guesses, 60)
return 'wrong'
