#!lua flags=no-writes
-- Returns the reply to each `Query`, all at one moment.
local function read(query, members)
  local depth = #members + 1
  local command = { unpack(query[depth]) }
  if members[1] then command[2] = string.format(command[2], unpack(members)) end
  local reply = redis.call(unpack(command))
  for i, member in ipairs(depth < #query and reply or {}) do
    members[depth] = member
    reply[i] = { member, read(query, members) }
  end
  members[depth] = nil
  return reply
end

local replies = {}
for i, query in ipairs(cjson.decode(ARGV[1])) do replies[i] = read(query, {}) end
return replies
