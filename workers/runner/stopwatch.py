"""The time that is a sandboxed bot's own."""

import time
from collections.abc import Callable

from arena.match.clock import Clock
from workers.runner.sandbox import Usage


class Stopwatch:
    """Time since `start`, less the runner's stalls and the bot's waits for its core.

    While it runs, `tick` must be called as a `Clock`'s is.
    """

    def __init__(
        self, usage: Callable[[], Usage], monotonic: Callable[[], float] = time.monotonic
    ) -> None:
        self._usage, self._monotonic = usage, monotonic
        self._latest = Usage(0.0, {})
        self.start()

    def start(self) -> None:
        # The sandbox has been frozen since the last look, so there is no need for another.
        self._first = self._latest
        self._threads = dict(self._first.threads)
        self._clock = Clock(self._monotonic)
        self._started = self._clock.now()

    def tick(self) -> None:
        self._clock.tick()

    def elapsed(self) -> float:
        """No less than `read`, and much cheaper."""
        return self._clock.now() - self._started

    def read(self) -> float:
        elapsed, first = self.elapsed(), self._first
        self._latest = self._usage()
        self._threads |= self._latest.threads  # The kernel forgets a thread that has ended.
        threads = [now.since(first.threads.get(id)) for id, now in self._threads.items()]
        ran = max(self._latest.ran - first.ran, sum(thread.ran for thread in threads))
        # Whatever the bot's other threads ran, this one may have spent waiting for them. Any wait
        # beyond that can only have been for somebody else.
        kept_waiting = max((each.waited - (ran - each.ran) for each in threads), default=0.0)
        # A stall and a wait often have one cause, and must not give back time that was used.
        return min(elapsed, max(elapsed - kept_waiting, ran))
