"""The process that runs uploaded bots, each seat and game in a sandbox of its own.

`runner` takes `jobs` from the store: a `trial`, or a match's `table`. Both ask a `seat` for moves,
which holds a `conversation` with its `sandbox` through a `doorway`, and times it by a `stopwatch`.
"""
