#!lua
-- Commits an import or an erasure, if the roster still has the revision that was read. Returns whether
-- it has been done.
local read, revision, transaction = unpack(ARGV)

local last = redis.call('GET', key('people', 'mark')) or ''
if last ~= read then return last == revision and 1 or 0 end
if not commit(transaction) then return 0 end
redis.call('SET', key('people', 'mark'), revision)
return 1
