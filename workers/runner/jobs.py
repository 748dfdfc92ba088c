"""What a slot is used for, a match or a trial, and what the store is told of it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import structlog

from arena.errors import ArenaError, Unavailable, first_of
from arena.store import Store
from arena.store.runners import Assignment
from arena.store.uploads import Log, Upload
from arena.wire.endpoint import Endpoint
from workers.runner.seat import Slot
from workers.runner.shelf import Shelf
from workers.runner.table import Agent, HandedOn, Table
from workers.runner.trial import Trial

log = structlog.get_logger()

T = TypeVar("T")

_RETRY_SECONDS = 0.25
_LEASE_CHECK_SECONDS = 2
_MOST_UNSAVED_LOGS = 256


async def patiently(call: Callable[[], Awaitable[T]]) -> T:
    """Make a call to the store, again and again until the store takes it."""
    while True:
        try:
            return await call()
        except Unavailable:
            await asyncio.sleep(_RETRY_SECONDS)


class Jobs:
    def __init__(self, runner: str, store: Store, shelf: Shelf, stopping: asyncio.Event) -> None:
        self._runner, self._store, self._shelf, self._stopping = runner, store, shelf, stopping
        self.failed = asyncio.Event()
        """Set when a job fails through no fault of a bot's."""
        self.unsaved_logs: asyncio.Queue[tuple[str, Log]] = asyncio.Queue(_MOST_UNSAVED_LOGS)

    async def play(self, assignment: Assignment, slot: Slot) -> None:
        """Play for the match's uploaded bots, until it ends or its lease does."""
        table, match = Table(slot, self._shelf, self._stopping), assignment.lease.match
        try:
            async with asyncio.TaskGroup() as group:
                watch = group.create_task(self._watch_lease(assignment))
                agents = [self._play_for(bot, assignment, table) for bot in assignment.uploads]
                await asyncio.wait(list(map(group.create_task, agents)))
                watch.cancel()
        except* HandedOn as ended:
            log.info("match handed on", match=match, reason=str(first_of(ended)))
        except* ArenaError as failed:
            log.warning("match given up", match=match, reason=str(first_of(failed)))
            self.failed.set()

    async def try_out(self, upload: Upload, slot: Slot) -> None:
        """Play a trial and store its verdict, or else give it back."""
        uploads, runner = self._store.uploads, self._runner
        try:
            name = (await patiently(partial(self._store.bots.get, upload.bot))).name
            async with self._shelf.holding(upload.hash) as bot:
                verdict = await Trial(slot, bot, name, upload.hash).run()
        except Exception as error:
            known = isinstance(error, ArenaError)
            reason = str(error) if known else f"the runner failed with {type(error).__name__}"
            log.warning("trial given back", version=upload.label, reason=reason, exc_info=not known)
            self.failed.set()
            await patiently(partial(uploads.release_trial, runner, upload, reason))
        else:
            await patiently(partial(uploads.finish_trial, runner, upload, **verdict._asdict()))
            log.info("trial ended", bot=name, version=upload.label, passed=not verdict.failure)

    async def save_logs(self) -> None:
        """Runs for ever, apart from play, which never waits for the store."""
        while True:
            bot, entry = await self.unsaved_logs.get()
            place = (entry.match, entry.game, entry.seat)
            await patiently(partial(self._store.uploads.add_log, bot, *place, entry.text))
            self.unsaved_logs.task_done()

    async def _play_for(self, bot: str, assignment: Assignment, table: Table) -> None:
        ticket = await patiently(partial(self._store.runners.ticket, assignment.lease, bot))
        if not ticket:
            raise HandedOn("its lease ended before it began")
        agent = Agent(table, assignment.uploads[bot], partial(self._keep, bot))
        await agent.play(Endpoint.of_referee(assignment.referee, ticket))

    async def _watch_lease(self, assignment: Assignment) -> None:
        """For when the referee can no longer tell us."""
        held = True
        while held:
            await asyncio.sleep(_LEASE_CHECK_SECONDS)
            held = await patiently(partial(self._store.runners.holds, assignment.lease))
        await asyncio.sleep(_LEASE_CHECK_SECONDS)  # A finished match's bots may be finishing too.
        raise HandedOn("its lease has ended")

    def _keep(self, bot: str, entry: Log) -> None:
        if entry.text and not self.unsaved_logs.full():
            self.unsaved_logs.put_nowait((bot, entry))
