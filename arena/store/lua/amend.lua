#!lua
return amend(unpack(ARGV)) and 1 or 0
