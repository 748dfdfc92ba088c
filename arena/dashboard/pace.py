"""When open pages are brought up to date. Play has first claim on the machine."""

import asyncio
import time
from collections.abc import Callable
from math import ceil

from arena.dashboard.sharing import Shared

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
        self._rests = Shared(0, most=1)
        self._worked = time.process_time()

    async def next_round(self) -> bool:
        """Wait for it. False if there is none, as the server is stopping."""
        return await self._rests.get(None, self._rest)

    async def _rest(self) -> bool:
        before, self._worked = self._worked, time.process_time()
        for _ in range(beats_to_rest(self._worked - before, self._beat)):
            await asyncio.sleep(self._beat)
            if self._stopping():
                return False
        return True
