"""Killing and freezing the parts of an arena, a volley at a time."""

import asyncio
import os
import random
import signal
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle, islice
from typing import NamedTuple

import psutil

_PARTS = ("referee", "worker", "redis", "runner")
_LONGEST_GAP = 1.0
_FREEZE_SECONDS = (1, 9)
"""Some are shorter than a lease, and some longer."""
_CHANCE_OF_A_FREEZE, _CHANCE_OF_ALL_AT_ONCE = 0.2, 0.1


class _Target(NamedTuple):
    part: str
    number: int
    """Among those of its kind."""


class Striker:
    def __init__(self, pids: Callable[[], dict[str, list[int]]], rng: random.Random) -> None:
        self._pids, self._rng = pids, rng
        self._targets = [_Target(part, n) for part in _PARTS for n in range(len(pids()[part]))]
        self._killed: set[psutil.Process] = set()
        self.kills, self.freezes = Counter[str](), Counter[str]()
        self.kills_of_restarted = 0
        """Of processes that an earlier kill of the same volley had led to, and so were starting."""
        self.latest: list[str] = []
        """The blows of the latest volley."""

    async def volley(self, kills: int) -> float:
        """Up to so many. Returns the time of the last or, if later, of the end of a freeze."""
        rng, self.latest = self._rng, []
        targets = rng.sample(self._targets, len(self._targets))
        chance = rng.random()
        if chance < _CHANCE_OF_ALL_AT_ONCE:
            await self._kill(targets[:kills], longest_gap=0)
            return time.monotonic()
        async with asyncio.TaskGroup() as group:
            if chance < _CHANCE_OF_ALL_AT_ONCE + _CHANCE_OF_A_FREEZE:
                group.create_task(self._freeze(targets.pop(), rng.uniform(*_FREEZE_SECONDS)))
            # Each process is hit at work, before any is hit again as it starts.
            await self._kill(list(islice(cycle(targets), kills)), _LONGEST_GAP)
        return time.monotonic()

    async def _kill(self, targets: list[_Target], longest_gap: float) -> None:
        for turn, target in enumerate(targets):
            await asyncio.sleep(self._rng.uniform(0, longest_gap))
            if process := self._signal(target, signal.SIGKILL):
                self._killed.add(process)
                self.kills[target.part] += 1
                self.kills_of_restarted += target in targets[:turn]
                self.latest.append(target.part)

    async def _freeze(self, target: _Target, seconds: float) -> None:
        if process := self._signal(target, signal.SIGSTOP):
            self.freezes[target.part] += 1
            self.latest.append(f"{target.part} frozen for {seconds:.0f} s")
            try:
                await asyncio.sleep(seconds)
            finally:
                process.resume()

    def _signal(self, target: _Target, number: int) -> psutil.Process | None:
        """None unless it hit a live process of ours: the published ids may be out of date."""
        with suppress(IndexError, psutil.NoSuchProcess):
            process = psutil.Process(self._pids()[target.part][target.number])
            dead = process in self._killed or process.status() == psutil.STATUS_ZOMBIE
            if process.ppid() == os.getpid() and not dead:
                process.send_signal(number)
                return process
        return None
