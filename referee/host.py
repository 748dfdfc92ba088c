"""A referee's standing with the store: its heartbeat, its leases, and pausing and draining."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import structlog

from arena.errors import Forbidden, NotFound, Unauthenticated, Unavailable
from arena.service.play.floor import require_remote
from arena.service.play.hosting import HandOn, HostedMatch
from arena.service.play.open_match import LeaseLost
from arena.service.tasks import Nudge, Task
from arena.store import Lease, Store
from referee.hall import STOPPING, Hall
from referee.hosting import RefereesVenue

log = structlog.get_logger()

T = TypeVar("T")

_BEAT_SECONDS = 1.0
_RETRY_SECONDS = 0.25
_REST_SECONDS = 0.02
_RESCAN_SECONDS = 10
_NUDGE_SECONDS_A_TABLE = 0.001
"""A task costs as much as hundreds of moves, so a busy referee reports ended matches in lots."""
_LONGEST_NUDGE_SECONDS = 0.5
DRAIN_SECONDS = 30
LEASE_ENDED = "the lease that this ticket was for has ended"


class Host:
    def __init__(self, store: Store, hall: Hall, nudge: Nudge, record_days: int = 0) -> None:
        self.id = hall.id
        self._store = store
        self._hall = hall
        self._nudge = nudge
        self._record_days = record_days
        self._hosted: dict[Lease, tuple[RefereesVenue, asyncio.Task[None]]] = {}
        self._nudging: asyncio.TimerHandle | None = None
        self._oldest_fence = 0
        self._beaten = asyncio.Event()
        self._beating = asyncio.Lock()

    async def run(self) -> None:
        """Host whatever is leased to this referee, until cancelled."""
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._hall.keep_time())
                for chore in (self._keep_beating, self._take_leases, self._keep_watch):
                    group.create_task(chore())
        finally:
            for _, task in self._hosted.values():
                task.cancel()

    async def drain(self) -> None:
        """Let the deals in play finish, hand every match on, and leave. Then cancel `run`."""
        log.info("draining", tables=len(self._hall.tables))
        self._hall.drain()
        await self._until_idle(DRAIN_SECONDS)
        for table in self._hall.tables.values():
            table.interrupt(HandOn(STOPPING))
        await self._until_idle(_BEAT_SECONDS)
        await self._beating.acquire()  # For good: another beat would put the referee back.
        with suppress(Unavailable):
            await self._store.referees.leave(self.id)

    async def _until_idle(self, timeout: float) -> None:
        if self._hosted:
            await asyncio.wait([task for _, task in self._hosted.values()], timeout=timeout)

    async def _keep_beating(self) -> None:
        hall = self._hall
        while True:
            news = hall.changed.is_set()
            hall.changed.clear()
            try:
                await self._beat()
            except Unavailable as error:
                self._pause(error)
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            if news:
                self._nudge(Task.PLACE)
            await asyncio.sleep(_REST_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_BEAT_SECONDS):  # `wait_for` can lose a cancellation.
                    await hall.changed.wait()

    async def _beat(self) -> None:
        hall, first = self._hall, not self._oldest_fence
        # A frozen Redis takes seconds to fail a call, and meanwhile no bot can sign in.
        with hall.keeping_bots_out():
            async with self._beating:
                renewal = await self._store.referees.beat(
                    self.id, hall.address, hall.presence(), first=first
                )
        if renewal.oldest_fence != self._oldest_fence:
            self._oldest_fence = renewal.oldest_fence
            for lease, (venue, _) in self._hosted.items():
                if lease.fence < renewal.oldest_fence:
                    venue.interrupt(LeaseLost())
        hall.name_others(renewal.others)
        if hall.paused:
            log.info("play goes on")
            hall.paused = False
            hall.trouble()
        self._beaten.set()
        self._beaten.clear()

    async def _take_leases(self) -> None:
        while True:
            # From the start again now and then, in case Redis has lost an acknowledged write.
            fence, rescan_at = 0, self._hall.clock.now() + _RESCAN_SECONDS
            while self._hall.clock.now() < rescan_at:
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
        tickets = [(link.ticket, link) for link in self._hall.links.values() if link.ticket]
        venues = {lease: each for lease, (each, _) in self._hosted.items() if each.uploads}
        leases = sorted({*venues, *(lease for lease, _ in tickets)})
        held = await asyncio.gather(*map(self._store.runners.holds, leases))
        ended = {lease for lease, holds in zip(leases, held, strict=True) if not holds}
        for lease in ended.intersection(venues):
            venues[lease].interrupt(LeaseLost())
        for lease, link in tickets:
            if lease in ended:
                self._hall.see_off(link, Unauthenticated(LEASE_ENDED))

    async def _see_off_the_barred(self) -> None:
        """A remote bot that has been uploaded or retired may finish the matches that it is in."""
        if not (links := self._hall.remote_links()):
            return
        uploaded = await self._store.uploads.current()
        bots = await self._store.bots.get_many(link.bot.id for link in links)
        for link, bot in zip(links, bots, strict=True):
            try:
                require_remote(bot, bot.id in uploaded)
            except Forbidden as refusal:
                self._hall.see_off(link, refusal)

    def _start(self, lease: Lease) -> None:
        venue, counts = RefereesVenue(self._hall, lease), self._hall.counts
        match = HostedMatch(lease, self._store, venue, self._patiently, counts, self._record_days)
        task = asyncio.create_task(match.run())
        self._hosted[lease] = (venue, task)

        def done(_: object) -> None:
            del self._hosted[lease]
            if not self._nudging:
                pause = min(len(self._hosted) * _NUDGE_SECONDS_A_TABLE, _LONGEST_NUDGE_SECONDS)
                self._nudging = task.get_loop().call_later(pause, self._tell_the_workers)

        task.add_done_callback(done)

    def _tell_the_workers(self) -> None:
        self._nudging = None
        self._nudge(Task.PLACE)
        self._nudge(Task.RATE)

    async def _patiently(self, call: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await call()
            except Unavailable as error:
                if not self._hall.paused:
                    self._pause(error)
                await self._beaten.wait()

    def _pause(self, error: Unavailable) -> None:
        if not self._hall.paused:
            log.warning("play is paused", reason=str(error))
        self._hall.paused = True
        self._hall.trouble()
