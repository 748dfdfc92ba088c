#!lua flags=no-writes
return exact(now())
