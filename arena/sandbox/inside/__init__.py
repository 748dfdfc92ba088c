"""What runs inside bubblewrap. These modules are copied into the runtime, as the package `_inside`.

`serve` is the fork server. Each of its children is made a sandbox by `confine`, and then `run`
starts the bot in it.
"""
