"""A season from its plan to its standings, and what staff can do to it."""
