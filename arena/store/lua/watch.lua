#!lua flags=no-writes
-- Returns whether a match is leased, its attempts, its opening, and its steps `first` to `last`.
local match, first, last = unpack(ARGV)

local fence, attempts, opening =
  unpack(redis.call('HMGET', key('match', match), 'fence', 'attempts', 'opening'))
local steps = redis.call('LRANGE', key('match', match, 'steps'), first, last)
return { fence and 1 or 0, attempts or 0, opening or '', steps }
