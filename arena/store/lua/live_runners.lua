#!lua flags=no-writes
local runners = {}
for i, runner in ipairs(live_runners()) do
  local tables = 0
  for _, lease in ipairs(redis.call('XRANGE', key('runner', runner, 'leases'), '-', '+')) do
    if lease[2][4] == '' then tables = tables + 1 end
  end
  local name, slots, runtime, problem, counts =
    unpack(redis.call('HMGET', key('runner', runner), 'name', 'slots', 'runtime', 'problem', 'counts'))
  local taken = redis.call('SCARD', key('runner', runner, 'slots'))
  runners[i] = { runner, taken, name, slots, runtime, problem, tables, counts or '' }
end
return runners
