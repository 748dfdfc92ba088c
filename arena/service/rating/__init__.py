"""All that is derived from the results log: totals, luck, fits, ladders and reviews."""
