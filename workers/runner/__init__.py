"""The process that runs uploaded bots, each seat and game in a sandbox of its own.

`runner` takes `jobs` from the store: trials and matches. It referees a match in its own `venue`. If
a bot is remote, it is instead a `relay` between its `seats` and a referee.
"""
