#!lua flags=no-writes
-- All that the promises are about, read from the keys with none of the store's own code.
local function call(command, name, ...) return redis.call(command, 'arena:' .. name, ...) end

local function paired(flat)
  local map = {}
  for i = 1, #flat, 2 do map[flat[i]] = flat[i + 1] end
  return map
end

local state = {
  matches = {}, queues = {}, leases = {}, tables = {}, owed = {}, log = {}, parked = {},
  slots = {}, assignments = {},
  trials = paired(call('HGETALL', 'trials:playing')),
  tickets = paired(call('HGETALL', 'tickets')),
  index = paired(call('ZRANGE', 'queue', 0, -1, 'WITHSCORES')),
  depth = tonumber(call('GET', 'queue:depth') or 0),
  misses = paired(call('HGETALL', 'casual:misses')),
  spent = {}, casual = {},
}
for _, id in ipairs(call('SMEMBERS', 'casual:waiting')) do state.casual[id] = true end
for _, name in ipairs(redis.call('KEYS', 'arena:casual:day:*')) do
  state.spent = paired(redis.call('HGETALL', name))
end
for _, season in ipairs({ '0', unpack(call('HKEYS', 'seasons')) }) do
  state.owed[season] = paired(call('HGETALL', 'season:' .. season .. ':owed'))
  local name = 'season:' .. season .. ':parked'
  state.parked[season] = paired(call('ZRANGE', name, 0, -1, 'WITHSCORES'))
  local settings = season ~= '0' and cjson.decode(call('HGET', 'seasons', season))
  for number, row in pairs(paired(call('HGETALL', 'season:' .. season .. ':fixtures'))) do
    local id = season .. '-' .. number
    local match = paired(call('HGETALL', 'match:' .. id))
    local terms = settings
      or cjson.decode(call('HGET', 'casual:terms', string.match(row, '@(%S+)')))
    match.dropped = call('EXISTS', 'match:' .. id .. ':dropped') == 1
    match.ladder = not settings and terms.rated and not string.find(row, '/')
    match.league, match.games = terms.league, terms.games
    match.opening = match.opening and redis.sha1hex(match.opening)
    match.bots = string.match(row, ' (.*)')
    match.settled = call('HGET', 'season:' .. season .. ':results', number)
    match.suspect = call('SISMEMBER', 'suspects', id) == 1
    match.mirrored = terms.mirrored
    match.steps = ''
    for _, step in ipairs(call('LRANGE', 'match:' .. id .. ':steps', 0, -1)) do
      match.steps = match.steps .. string.sub(redis.sha1hex(step), 1, 8) .. ' '
    end
    state.matches[id] = match
  end
end
for _, name in ipairs(redis.call('KEYS', 'arena:queue:[0-9]*')) do
  state.queues[string.sub(name, 13)] = paired(redis.call('ZRANGE', name, 0, -1, 'WITHSCORES'))
end
for _, referee in ipairs(call('ZRANGE', 'referees', 0, -1)) do
  for _, lease in ipairs(call('XRANGE', 'referee:' .. referee .. ':leases', '-', '+')) do
    state.leases[referee .. ' ' .. lease[1]] = lease[2][2]
  end
end
for _, runner in ipairs(call('ZRANGE', 'runners', 0, -1)) do
  for _, holder in ipairs(call('SMEMBERS', 'runner:' .. runner .. ':slots')) do
    state.slots[runner .. ' ' .. holder] = runner
  end
  for _, lease in ipairs(call('XRANGE', 'runner:' .. runner .. ':leases', '-', '+')) do
    state.assignments[runner .. ' ' .. lease[1]] = paired(lease[2]).uploads
  end
end
for _, bot in ipairs(call('HKEYS', 'bots')) do
  for _, match in ipairs(call('SMEMBERS', 'bot:' .. bot .. ':tables')) do
    state.tables[bot .. ' ' .. match] = true
  end
end
for _, entry in ipairs(call('XRANGE', 'log', '-', '+')) do
  state.log[entry[1]] = string.byte(entry[2][2]) == 1 or nil
end
return cjson.encode(state)
