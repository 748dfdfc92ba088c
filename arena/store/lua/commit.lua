#!lua
return commit(ARGV[1]) and 1 or 0
