"""Games inside one process: the table, and the bots, people and programs that sit at it."""
