"""A referee's standing with the store: its heartbeat, its leases, and pausing and draining."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import structlog

from arena.errors import Forbidden, NotFound, Unauthenticated, Unavailable
from arena.service.play.capacity import require_remote
from arena.service.play.hosting import HandOn, HostedMatch
from arena.service.play.open_match import LeaseLost
from arena.service.tasks import RequestTask, Task
from arena.store import Lease, Store
from referee.tables.live_tables import STOPPING, LiveTables
from referee.tables.venue import RefereeVenue

log = structlog.get_logger()

T = TypeVar("T")

_BEAT_SECONDS = 1.0
_RETRY_SECONDS = 0.25
_REST_SECONDS = 0.02
_RESCAN_SECONDS = 10
_PAUSE_SECONDS_A_TABLE = 0.001
"""A task costs as much as hundreds of moves, so a busy referee reports ended matches in lots."""
_LONGEST_PAUSE_SECONDS = 0.5
DRAIN_SECONDS = 30
LEASE_ENDED = "the lease that this ticket was for has ended"


class LeaseKeeper:
    def __init__(
        self, store: Store, live: LiveTables, request_task: RequestTask, record_days: int = 0
    ) -> None:
        self.id = live.id
        self._store = store
        self._live = live
        self._request_task = request_task
        self._record_days = record_days
        self._hosted: dict[Lease, tuple[RefereeVenue, asyncio.Task[None]]] = {}
        self._telling: asyncio.TimerHandle | None = None
        self._oldest_fence = 0
        self._beaten = asyncio.Event()
        self._beating = asyncio.Lock()

    async def run(self) -> None:
        """Host whatever is leased to this referee, until cancelled."""
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._live.keep_time())
                for chore in (self._keep_beating, self._take_leases, self._keep_watch):
                    group.create_task(chore())
        finally:
            for _, task in self._hosted.values():
                task.cancel()

    async def drain(self) -> None:
        """Let the deals in play finish, hand every match on, and leave. Then cancel `run`."""
        log.info("draining", tables=len(self._live.tables))
        self._live.drain()
        await self._until_idle(DRAIN_SECONDS)
        for table in self._live.tables.values():
            table.interrupt(HandOn(STOPPING))
        await self._until_idle(_BEAT_SECONDS)
        await self._beating.acquire()  # For good: another beat would put the referee back.
        with suppress(Unavailable):
            await self._store.referees.leave(self.id)

    async def _until_idle(self, timeout: float) -> None:
        if self._hosted:
            await asyncio.wait([task for _, task in self._hosted.values()], timeout=timeout)

    async def _keep_beating(self) -> None:
        live = self._live
        while True:
            news = live.changed.is_set()
            live.changed.clear()
            try:
                await self._beat()
            except Unavailable as error:
                self._pause(error)
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            if news:
                self._request_task(Task.PLACE)
            await asyncio.sleep(_REST_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_BEAT_SECONDS):  # `wait_for` can lose a cancellation.
                    await live.changed.wait()

    async def _beat(self) -> None:
        live, first = self._live, not self._oldest_fence
        # A frozen Redis takes seconds to fail a call, and meanwhile no bot can sign in.
        with live.keeping_bots_out():
            async with self._beating:
                renewal = await self._store.referees.beat(
                    self.id, live.address, live.presence(), first=first
                )
        if renewal.oldest_fence != self._oldest_fence:
            self._oldest_fence = renewal.oldest_fence
            for lease, (venue, _) in self._hosted.items():
                if lease.fence < renewal.oldest_fence:
                    venue.interrupt(LeaseLost())
        live.name_others(renewal.others)
        if live.paused:
            log.info("play goes on")
            live.paused = False
            live.trouble()
        self._beaten.set()
        self._beaten.clear()

    async def _take_leases(self) -> None:
        while True:
            # From the start again now and then, in case Redis has lost an acknowledged write.
            fence, rescan_at = 0, self._live.clock.now() + _RESCAN_SECONDS
            while self._live.clock.now() < rescan_at:
                read = partial(self._store.referees.leases, self.id, fence, wait=_BEAT_SECONDS)
                for lease in await self._patiently(read):
                    fence = lease.fence
                    if lease not in self._hosted:
                        self._start(lease)

    async def _keep_watch(self) -> None:
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            # A bot is not found if Redis has lost the write that registered it.
            with suppress(Unavailable, NotFound):
                await self._drop_ended_leases()
                await self._see_off_the_barred()

    async def _drop_ended_leases(self) -> None:
        """A runner's leases end when it is struck off, though this referee lives."""
        tickets = [(link.ticket, link) for link in self._live.links.values() if link.ticket]
        venues = {lease: each for lease, (each, _) in self._hosted.items() if each.uploads}
        leases = sorted({*venues, *(lease for lease, _ in tickets)})
        held = await asyncio.gather(*map(self._store.runners.holds, leases))
        ended = {lease for lease, holds in zip(leases, held, strict=True) if not holds}
        for lease in sorted(ended.intersection(venues)):
            venues[lease].interrupt(LeaseLost())
        for lease, link in tickets:
            if lease in ended:
                self._live.see_off(link, Unauthenticated(LEASE_ENDED))

    async def _see_off_the_barred(self) -> None:
        """A remote bot that has been uploaded or retired may finish the matches that it is in."""
        if not (links := self._live.remote_links()):
            return
        uploaded = await self._store.uploads.current()
        bots = await self._store.bots.get_many(link.bot.id for link in links)
        for link, bot in zip(links, bots, strict=True):
            try:
                require_remote(bot, bot.id in uploaded)
            except Forbidden as refusal:
                self._live.see_off(link, refusal)

    def _start(self, lease: Lease) -> None:
        venue, counts = RefereeVenue(self._live, lease), self._live.counts
        match = HostedMatch(lease, self._store, venue, self._patiently, counts, self._record_days)
        task = asyncio.create_task(match.run())
        self._hosted[lease] = (venue, task)

        def done(_: object) -> None:
            del self._hosted[lease]
            if not self._telling:
                pause = min(len(self._hosted) * _PAUSE_SECONDS_A_TABLE, _LONGEST_PAUSE_SECONDS)
                self._telling = task.get_loop().call_later(pause, self._tell_the_workers)

        task.add_done_callback(done)

    def _tell_the_workers(self) -> None:
        self._telling = None
        self._request_task(Task.PLACE)
        self._request_task(Task.RATE)

    async def _patiently(self, call: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await call()
            except Unavailable as error:
                if not self._live.paused:
                    self._pause(error)
                await self._beaten.wait()

    def _pause(self, error: Unavailable) -> None:
        if not self._live.paused:
            log.warning("play is paused", reason=str(error))
        self._live.paused = True
        self._live.trouble()
