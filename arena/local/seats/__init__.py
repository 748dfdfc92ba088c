"""Games inside one process: the `game`, and the bots, people and programs in its seats."""
