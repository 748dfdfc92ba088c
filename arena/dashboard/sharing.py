"""Reads that watchers share, so that five hundred of them cost what one does."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class _Read:
    task: asyncio.Future[Any]
    ended: float = 0.0


class Shared:
    """Keeps each answer, or failure, for so many seconds; and only for the last `most` keys."""

    def __init__(self, seconds: float, most: int) -> None:
        self._seconds, self._most = seconds, most
        self._reads: OrderedDict[Hashable, _Read] = OrderedDict()

    async def get(self, key: Hashable, read: Callable[[], Awaitable[T]]) -> T:
        kept = self._reads.get(key)
        if kept is None or (kept.ended and time.monotonic() - kept.ended >= self._seconds):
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
