#!lua
return unsaved('HSET', key('awake'), 'no ladder', exact(now()))
