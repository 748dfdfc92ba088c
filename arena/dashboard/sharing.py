"""Reads that watchers share, so that five hundred cost what one does, and their pace."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from math import ceil
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class _Read:
    task: asyncio.Future[Any]
    ended: float = 0.0


class SharedReads:
    """Keeps each answer, or failure, for so many seconds; and only for the last `most` keys."""

    def __init__(self, seconds: float, most: int) -> None:
        self._seconds, self._most = seconds, most
        self._reads: OrderedDict[Hashable, _Read] = OrderedDict()

    async def get(self, key: Hashable, read: Callable[[], Awaitable[T]], at_least: float = 0) -> T:
        """An answer is good for `at_least` so many seconds, if that is longer than usual."""
        kept, seconds = self._reads.get(key), max(self._seconds, at_least)
        if kept is None or (kept.ended and time.monotonic() - kept.ended >= seconds):
            kept = self._reads[key] = self._start(read)
        self._reads.move_to_end(key)
        if len(self._reads) > self._most:
            self._reads.popitem(last=False)
        # The watcher who began the read may leave before it ends.
        answer: T = await asyncio.shield(kept.task)
        return answer

    def last(self, key: Hashable) -> Any:
        """The key's answer, however old, or None."""
        kept = self._reads.get(key)
        return kept.task.result() if kept and kept.ended and not kept.task.exception() else None

    @staticmethod
    def _start(read: Callable[[], Awaitable[Any]]) -> _Read:
        started = _Read(asyncio.ensure_future(read()))

        def note_end(task: asyncio.Future[Any]) -> None:
            started.ended = time.monotonic()
            if not task.cancelled():
                task.exception()  # If all its watchers have left, asyncio would log it as lost.

        started.task.add_done_callback(note_end)
        return started


_SHARE_OF_A_CORE = 0.03
_MOST_BEATS = 5


def beats_to_rest(work: float, beat: float) -> int:
    """After so many seconds of the processor's time."""
    return min(max(ceil(work / _SHARE_OF_A_CORE / beat), 1), _MOST_BEATS)


class Pace:
    """All streams move together, so that they share their reads, and rest longer after more work.

    A lower priority would not do: a visitor would then wait for a page whenever the cores are full.
    """

    def __init__(self, beat: float, stopping: Callable[[], bool]) -> None:
        self._beat, self._stopping = beat, stopping
        self._rests = SharedReads(0, most=1)
        self._worked = time.process_time()
        self.resting = 0.0
        """The seconds between the last round and the next; 0 if no stream is waiting for it."""

    async def next_round(self) -> bool:
        """Wait for it. False if there is none, as the server is stopping."""
        return await self._rests.get(None, self._rest)

    async def _rest(self) -> bool:
        before, self._worked = self._worked, time.process_time()
        beats = beats_to_rest(self._worked - before, self._beat)
        self.resting = beats * self._beat
        for _ in range(beats):
            await asyncio.sleep(self._beat)
            if self._stopping():
                return False
        self.resting = 0.0
        return True
