"""A worker's shift: the tasks that it is sent, a `reconcile` each second, and its heartbeat."""

import asyncio
from contextlib import suppress
from typing import NoReturn

import structlog

from arena.errors import ArenaError, Unavailable
from arena.service.tasks import CLAIM_SECONDS, Nudge, Task, perform
from arena.settings import Settings
from arena.store import Store

log = structlog.get_logger()

_BEAT_SECONDS = 1.0
_LOOK_SECONDS = 0.5
"""Between two tries at claiming a pass."""


class Shift:
    def __init__(self, store: Store, name: str, nudge: Nudge, settings: Settings) -> None:
        self._store, self._name, self._nudge, self._settings = store, name, nudge, settings
        self._one_at_a_time = asyncio.Lock()
        self._paused = False
        self._pass_began: float | None = None
        self._last_pass = 0.0

    async def do(self, task: Task) -> None:
        try:
            async with self._one_at_a_time:
                await perform(self._store, task, self._nudge, self._settings)
        except Unavailable as error:
            self._pause(error)
        else:
            if self._paused:
                log.info("work goes on")
            self._paused = False

    async def keep_reconciling(self) -> NoReturn:
        """By no message, since Redis would write each to disk, however idle the arena."""
        while True:
            try:
                if await self._store.nudges.take_turn(Task.RECONCILE, CLAIM_SECONDS):
                    await self._pass()
            except Unavailable as error:
                self._pause(error)
            await asyncio.sleep(_LOOK_SECONDS)

    async def keep_beating(self) -> NoReturn:
        """Apart from all tasks, so that a long one is not taken for an outage."""
        store, now = self._store, asyncio.get_running_loop().time
        while True:
            so_far = 0.0 if self._pass_began is None else now() - self._pass_began
            with suppress(Unavailable):
                await store.absences.awake()
                await store.nudges.beat(self._name, max(so_far, self._last_pass))
            await asyncio.sleep(_BEAT_SECONDS)

    async def _pass(self) -> None:
        now = asyncio.get_running_loop().time
        self._pass_began = began = now()
        try:
            await self.do(Task.RECONCILE)
        except Exception as error:  # The next may fare better, and other tasks must go on.
            log.error(
                "a pass failed", reason=str(error), exc_info=not isinstance(error, ArenaError)
            )
        finally:
            self._pass_began, self._last_pass = None, 0.0 if self._paused else now() - began

    def _pause(self, error: Unavailable) -> None:
        if not self._paused:
            log.warning("work is paused", reason=str(error))
        self._paused = True
