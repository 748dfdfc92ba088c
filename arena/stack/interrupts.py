"""What a signal means to `arena up`: the first one stops it, and a later one hurries it."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from types import FrameType

from arena.errors import ArenaError

_ECHO = 0.25
"""Seconds within which a signal repeats the last: make passes on what its whole group was sent."""


class Interrupted(BaseException):
    """`arena up` was told to stop. No `except Exception` on its way may swallow it."""


class Interrupts:
    def __init__(self) -> None:
        self.hurry = threading.Event()
        self.stopping = False
        """Once this is set, a signal raises nothing, and sets `hurry` instead."""
        self.failure: ArenaError | None = None
        self._last_at = float("-inf")

    @contextmanager
    def handled(self) -> Iterator[None]:
        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            numbers.append(signal.SIGHUP)
        before = {number: signal.signal(number, self._handle) for number in numbers}
        try:
            yield
        except Interrupted:
            if self.failure:
                raise self.failure from None
            raise
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def fail(self, error: ArenaError) -> None:
        """From any thread, make the block of `handled` end with that error."""
        if not self.failure and not self.stopping:
            self.failure = error
            os.kill(os.getpid(), signal.SIGTERM)

    def _handle(self, _number: int, _frame: FrameType | None) -> None:
        if monotonic() - self._last_at < _ECHO:
            return
        self._last_at = monotonic()
        if not self.stopping:
            raise Interrupted
        self.hurry.set()
