"""The time by which bots are judged. It stands still whenever their timekeeper does."""

from collections.abc import Callable
from math import inf

TICK_SECONDS = 0.02
_STALL_SECONDS = 2 * TICK_SECONDS


class Clock:
    """Monotonic time, less the stalls of this process.

    The event loop calls `tick` on a timer. A tick that is overdue shows that the process was
    frozen, starved of a core or swamped, and so was not reading answers. That time is nobody's.
    """

    def __init__(self, monotonic: Callable[[], float]) -> None:
        self._monotonic = monotonic
        self._ticked = self._read = monotonic()
        self.stalled = 0.0
        """All the seconds that have been given back."""

    def now(self) -> float:
        real = self._monotonic()
        if real - self._ticked <= _STALL_SECONDS:
            self._read = real
        return self._read - self.stalled

    def stalled_so_far(self) -> float:
        """Like `stalled`, with the stall that the next tick will end, if there is one."""
        return self.stalled + self._stall_at(self._monotonic())

    def rest(self) -> None:
        """Run on with no ticks until the next, which ends no stall however late it comes."""
        self._ticked = inf

    def tick(self) -> float:
        """Returns the length of the stall that has just ended, if one has."""
        real = self._monotonic()
        stall = self._stall_at(real)
        self.stalled += stall
        self._ticked = self._read = real
        return stall

    def _stall_at(self, real: float) -> float:
        return real - self._read if real - self._ticked > _STALL_SECONDS else 0.0
