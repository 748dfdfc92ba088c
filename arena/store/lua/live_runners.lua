#!lua flags=no-writes
local runners = {}
for i, runner in ipairs(live_runners()) do
  runners[i] = redis.call('HMGET', key('runner', runner), 'name', 'slots', 'runtime', 'problem')
  table.insert(runners[i], 1, runner)
  table.insert(runners[i], redis.call('SCARD', key('runner', runner, 'slots')))
end
return runners
