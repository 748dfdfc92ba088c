"""Counting what each caller does in a second."""

import time
from collections import Counter
from collections.abc import Callable

from arena.errors import OverLimit
from arena.limits import limits


class RateCounter:
    """Counts for each spender, which start again every second."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._second = 0
        self._spent: Counter[str] = Counter()

    def spend(self, spender: str, amount: int = 1) -> int:
        """Returns what has been spent in this second."""
        if (second := int(self._now())) != self._second:
            self._second = second
            self._spent.clear()
        self._spent[spender] += amount
        return self._spent[spender]

    def count_call(self, spender: str) -> None:
        if self.spend(spender) > (most := limits().calls_per_second):
            raise OverLimit(f"the limit is {most:,} calls a second")
