"""The time that is a program's own."""

import time
from collections.abc import Callable
from typing import NamedTuple

from arena.match.clock import Clock

_QUICK_SECONDS = 0.001
"""No clock is shorter, so a turn as quick as this draws on no bank, whatever is given back."""
_MOST_UNSEEN_SECONDS = 0.005
"""A look at the kernel's counts costs more than a quick turn, so this much may pass between two."""


class ThreadTime(NamedTuple):
    ran: float
    waited: float
    """For its core, while it had work to do."""

    def since(self, earlier: "ThreadTime | None") -> "ThreadTime":
        return ThreadTime(self.ran - earlier.ran, self.waited - earlier.waited) if earlier else self


class Usage(NamedTuple):
    """Seconds since the process started."""

    ran: float
    """Coarse, but it includes the threads and processes that have ended."""
    threads: dict[str, ThreadTime]


class Stopwatch:
    """Time since `start`, less the runner's stalls and the bot's waits for its core.

    While it runs, `tick` must be called as a `Clock`'s is.
    """

    def __init__(
        self, usage: Callable[[], Usage], monotonic: Callable[[], float] = time.monotonic
    ) -> None:
        self._usage, self._monotonic = usage, monotonic
        self._latest = Usage(0.0, {})
        self._unseen = 0.0
        """The time of the turns since the latest look."""
        self.start()

    def start(self) -> None:
        # It has been frozen since its last turn, so there is no need for another look.
        self._first, self._earlier = self._latest, self._unseen
        self._threads = self._first.threads
        self._clock = Clock(self._monotonic)
        self._started = self._clock.now()

    def tick(self) -> None:
        self._clock.tick()

    def stalled(self) -> float:
        """The runner's stalls since `start`, with one that no tick has ended yet."""
        return self._clock.stalled_so_far()

    def elapsed(self) -> float:
        """No less than `read`, and much cheaper."""
        return self._clock.now() - self._started

    def read(self) -> float:
        elapsed, first = self.elapsed(), self._first
        self._unseen = self._earlier + elapsed
        quick = elapsed < _QUICK_SECONDS and not self._clock.stalled
        if quick and self._unseen < _MOST_UNSEEN_SECONDS:
            return elapsed
        self._latest, self._unseen = self._usage(), 0.0
        if quick:
            return elapsed
        # The kernel forgets a thread that has ended.
        self._threads = self._threads | self._latest.threads
        threads = [now.since(first.threads.get(id)) for id, now in self._threads.items()]
        ran = max(self._latest.ran - first.ran, sum(thread.ran for thread in threads))
        # Whatever the bot's other threads ran, this one may have spent waiting for them. Any wait
        # beyond that can only have been for somebody else.
        kept_waiting = max((each.waited - (ran - each.ran) for each in threads), default=0.0)
        # A stall and a wait often have one cause, and must not give back time that was used.
        return min(elapsed, max(elapsed - kept_waiting, ran - self._earlier, 0.0))
