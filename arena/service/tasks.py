"""The workers' tasks, and the nudges that set them going.

A Celery message says only "look at the store". So one that is lost costs a second, until a worker's
next `reconcile`; one that is doubled costs nothing; and a thousand can be sent as one.

Slow tasks have a queue and a process of their own, so that they never hold up the others.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from enum import StrEnum
from functools import partial

from arena.errors import Unavailable
from arena.service.play.matchmaking import make_matches
from arena.service.play.placement import place_fixtures
from arena.service.play.reconcile import reconcile
from arena.service.rating.folding import fold_results
from arena.service.rating.luck import luck_due, weigh_luck
from arena.service.rating.ratings import fit_due, publish_due_fit
from arena.service.season.scheduling import write_fixtures
from arena.settings import Settings
from arena.store import Store


class Task(StrEnum):
    SCHEDULE = "arena.schedule"
    PLACE = "arena.place"
    MATCHMAKE = "arena.matchmake"
    RATE = "arena.rate"
    RECONCILE = "arena.reconcile"
    FIT = "arena.slow.fit"
    LUCK = "arena.slow.luck"


Nudge = Callable[[Task], None]

_DEFAULTS = Settings()
SLOW = {Task.FIT: fit_due, Task.LUCK: luck_due}
"""Each with a quick test of whether it has work, which `reconcile` makes."""
_INCLUDES = {
    Task.SCHEDULE: (Task.SCHEDULE, Task.PLACE),
    Task.RATE: (Task.RATE, Task.SCHEDULE),
    Task.RECONCILE: (Task.RECONCILE, Task.SCHEDULE, Task.PLACE, Task.RATE, Task.MATCHMAKE),
}
_REST_SECONDS = {Task.PLACE: 0.05, Task.RATE: 0.2, Task.MATCHMAKE: 0.5}
"""The least time between two nudges from one process."""
CLAIM_SECONDS = 0.9
"""For how long a nudge that no worker has taken holds back the next."""


async def perform(store: Store, task: Task, nudge: Nudge, settings: Settings = _DEFAULTS) -> None:
    """Do a task. Each is short: if it leaves work undone, it asks for another."""
    # The flag of `reconcile` is left to expire, which makes one timer of any number of workers.
    if task is not Task.RECONCILE:
        await store.nudges.clear(task)
    work = _work(settings)
    for part in _INCLUDES.get(task, (task,)):
        if await work[part](store):
            nudge(part)
    if task is Task.RECONCILE:
        for slow, due in SLOW.items():
            if await due(store):
                nudge(slow)


def _work(settings: Settings) -> dict[Task, Callable[[Store], Awaitable[bool]]]:
    return {
        Task.RECONCILE: partial(reconcile, record_days=settings.record_days),
        Task.SCHEDULE: write_fixtures,
        Task.PLACE: place_fixtures,
        Task.MATCHMAKE: partial(make_matches, ladder=settings.matchmaking),
        Task.RATE: fold_results,
        Task.FIT: publish_due_fit,
        Task.LUCK: weigh_luck,
    }


class Nudger:
    """Sends nudges in the background."""

    def __init__(self, store: Store, send: Callable[[Task], Awaitable[None]]) -> None:
        self._store = store
        self._send = send
        self._wanted = {task: asyncio.Event() for task in Task}

    def nudge(self, task: Task) -> None:
        self._wanted[task].set()

    async def run(self, tasks: Iterable[Task] = Task) -> None:
        await asyncio.gather(*map(self._keep_sending, tasks))

    async def _keep_sending(self, task: Task) -> None:
        while True:
            await self._wanted[task].wait()
            self._wanted[task].clear()
            with suppress(Unavailable):
                if await self._store.nudges.claim(task, CLAIM_SECONDS):
                    await self._send(task)
            await asyncio.sleep(_REST_SECONDS.get(task, 0))
