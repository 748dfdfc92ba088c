#!lua
local match, fence, failure = unpack(ARGV)

if holds(match, fence) then release(match, failure) end
return 1
