"""All that is derived from the results log: totals, luck, fits and ladders."""
