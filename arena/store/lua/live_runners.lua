#!lua flags=no-writes
local runners = {}
for i, runner in ipairs(live_runners()) do
  local tables = 0
  for _, lease in ipairs(redis.call('XRANGE', key('runner', runner, 'leases'), '-', '+')) do
    if lease[2][4] == '' then tables = tables + 1 end
  end
  runners[i] = {
    runner,
    redis.call('SCARD', key('runner', runner, 'slots')),
    tables,
    unpack(redis.call('HMGET', key('runner', runner), 'name', 'slots', 'runtime', 'problem', 'counts')),
  }
end
return runners
