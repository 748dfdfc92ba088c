"""A season from its plan to its standings, and what the organiser can do to it."""
