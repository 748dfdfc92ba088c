#!lua
-- Runs the commands that give a holder another token, or else returns why not.
local by, holder, most, commands = unpack(ARGV)
commands = cjson.decode(commands)
local token = commands[1][3]

if redis.call('HEXISTS', key('tokens'), by) + redis.call('EXISTS', key('session', by)) == 0 then
  return 'revoked'
end
if redis.call('HEXISTS', key('tokens'), token) == 1 then return '' end
if redis.call('SCARD', key('tokens', 'of', holder)) >= tonumber(most) then return 'full' end
run_all(commands)
return ''
