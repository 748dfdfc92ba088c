"""The process that runs uploaded bots, each seat and game in a sandbox of its own.

`runner` takes `jobs` from the store: a trial, or a match. It referees that in its own `venue`,
unless a bot is remote, when it is a `relay` between its seats and a referee.
"""
