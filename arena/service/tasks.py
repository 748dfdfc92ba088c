"""The workers' tasks, and the messages that set them going.

A Celery message says only "look at the store". So one that is lost costs a second, until a worker's
next `reconcile`; one that is doubled costs nothing; and a thousand can be sent as one.

Slow tasks have a queue and a process of their own, so that they never hold up the others.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from enum import StrEnum
from functools import partial
from typing import NoReturn

import structlog

from arena.errors import ArenaError, Unavailable
from arena.service.assignments.marking import marking_due, move_assignments_on
from arena.service.play.matchmaking import make_matches
from arena.service.play.placement import place_fixtures
from arena.service.play.reconcile import reconcile
from arena.service.rating.folding import fold_results
from arena.service.rating.luck import luck_due, weigh_luck
from arena.service.rating.ratings import fit_due, publish_due_fit
from arena.service.rating.reviews import judge_wanted, reviews_due
from arena.service.season.scheduling import write_fixtures
from arena.settings import Settings
from arena.store import Store

log = structlog.get_logger()


class Task(StrEnum):
    SCHEDULE = "arena.schedule"
    PLACE = "arena.place"
    MATCHMAKE = "arena.matchmake"
    RATE = "arena.rate"
    RECONCILE = "arena.reconcile"
    FIT = "arena.slow.fit"
    LUCK = "arena.slow.luck"
    MARK = "arena.slow.mark"
    REVIEW = "arena.slow.review"


RequestTask = Callable[[Task], None]

_DEFAULTS = Settings()
SLOW = {Task.FIT: fit_due, Task.LUCK: luck_due, Task.MARK: marking_due, Task.REVIEW: reviews_due}
"""Each with a quick test of whether it has work, which `reconcile` makes."""
_INCLUDES = {
    Task.SCHEDULE: (Task.SCHEDULE, Task.PLACE),
    Task.RATE: (Task.RATE, Task.SCHEDULE),
    Task.RECONCILE: (Task.RECONCILE, Task.SCHEDULE, Task.PLACE, Task.RATE, Task.MATCHMAKE),
}
_REST_SECONDS = {Task.PLACE: 0.05, Task.RATE: 0.2, Task.MATCHMAKE: 0.5}
"""The least time between two messages from one process."""
_CLAIM_SECONDS = 0.9
"""For how long a message that no worker has taken holds back the next."""
_BEAT_SECONDS = 1.0
_LOOK_SECONDS = 0.5
"""Between two tries at claiming a pass."""


async def perform(
    store: Store, task: Task, request_task: RequestTask, settings: Settings = _DEFAULTS
) -> None:
    """Do a task. Each is short: if it leaves work undone, it asks for another."""
    # The claim on `reconcile` is left to expire, so that all workers together make one timer.
    if task is not Task.RECONCILE:
        await store.workers.clear_task(task)
    work = _work(settings)
    for part in _INCLUDES.get(task, (task,)):
        if await work[part](store):
            request_task(part)
    if task is Task.RECONCILE:
        for slow, due in SLOW.items():
            if await due(store):
                request_task(slow)


def _work(settings: Settings) -> dict[Task, Callable[[Store], Awaitable[bool]]]:
    return {
        Task.RECONCILE: partial(reconcile, record_days=settings.record_days),
        Task.SCHEDULE: write_fixtures,
        Task.PLACE: place_fixtures,
        Task.MATCHMAKE: partial(make_matches, ladder=settings.matchmaking),
        Task.RATE: fold_results,
        Task.FIT: publish_due_fit,
        Task.LUCK: weigh_luck,
        Task.MARK: move_assignments_on,
        Task.REVIEW: judge_wanted,
    }


class TaskSender:
    """Sends the tasks that are requested, in the background."""

    def __init__(self, store: Store, send: Callable[[Task], Awaitable[None]]) -> None:
        self._store = store
        self._send = send
        self._wanted = {task: asyncio.Event() for task in Task}

    def request(self, task: Task) -> None:
        self._wanted[task].set()

    async def run(self, tasks: Iterable[Task] = Task) -> None:
        await asyncio.gather(*map(self._keep_sending, tasks))

    async def _keep_sending(self, task: Task) -> None:
        while True:
            await self._wanted[task].wait()
            self._wanted[task].clear()
            with suppress(Unavailable):
                if await self._store.workers.claim_task(task, _CLAIM_SECONDS):
                    await self._send(task)
            await asyncio.sleep(_REST_SECONDS.get(task, 0))


class WorkerLoop:
    """The tasks that a worker is sent, a `reconcile` each second, and its heartbeat."""

    def __init__(
        self, store: Store, name: str, request_task: RequestTask, settings: Settings
    ) -> None:
        self._store = store
        self._name = name
        self._request_task = request_task
        self._settings = settings
        self._one_at_a_time = asyncio.Lock()
        self._paused = False
        self._pass_began: float | None = None
        self._last_pass = 0.0

    async def do(self, task: Task) -> None:
        try:
            async with self._one_at_a_time:
                await perform(self._store, task, self._request_task, self._settings)
        except Unavailable as error:
            self._pause(error)
        else:
            if self._paused:
                log.info("work goes on")
            self._paused = False

    async def keep_reconciling(self) -> NoReturn:
        """It sends no message, since Redis would write each to disk, however idle the arena."""
        while True:
            try:
                if await self._store.workers.take_turn(Task.RECONCILE, _CLAIM_SECONDS):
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
                await store.workers.beat(self._name, max(so_far, self._last_pass))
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
