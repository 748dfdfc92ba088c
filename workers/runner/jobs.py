"""What a slot is used for, a match or a trial, and what the store is told of it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import TypeVar

import structlog

from arena.errors import ArenaError, Unavailable, first_of
from arena.local.trial import TrialResult, hold_trial
from arena.programs import ProgramFailed
from arena.sandbox import SandboxLauncher, Slot, prepare_sample
from arena.service.play.counts import PlayCounts
from arena.service.play.hosting import HostedMatch
from arena.service.tasks import RequestTask, Task
from arena.store import Store
from arena.store.runners import AssignedMatch
from arena.store.seat_logs import SeatLog
from arena.store.upload_values import Upload
from arena.store.values import LABEL_LENGTH
from arena.v1 import play_pb2
from arena.wire.endpoint import Endpoint
from workers.runner.fingerprints import Fingerprinter
from workers.runner.relay import BotRelay, HandedOn
from workers.runner.seats import BotSeats, OpenSeats
from workers.runner.trial_process import in_subprocess
from workers.runner.upload_cache import UploadCache
from workers.runner.venue import RunnersVenue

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
    def __init__(
        self,
        runner: str,
        store: Store,
        uploads: UploadCache,
        stopping: asyncio.Event,
        request_task: RequestTask,
        record_days: int = 0,
    ) -> None:
        self._runner, self._store, self._uploads, self._stopping = runner, store, uploads, stopping
        self._request_task, self._record_days = request_task, record_days
        self._fingerprinter = Fingerprinter()
        self.counts = PlayCounts()
        self.failed = asyncio.Event()
        """Set when a job fails through no fault of a bot's."""
        self.unsaved_logs: asyncio.Queue[tuple[str, SeatLog]] = asyncio.Queue(_MOST_UNSAVED_LOGS)

    async def play(self, assigned: AssignedMatch, slot: Slot) -> None:
        """Referee the match or play for its uploaded bots, until it ends or its lease does."""
        open_seats, match = partial(self._open_seats, assigned, slot), assigned.lease.match
        if assigned.referee:
            work = [self._relay(bot, assigned, open_seats, slot) for bot in assigned.uploads]
        else:
            work = [self._referee(assigned, open_seats, slot)]
        try:
            async with asyncio.TaskGroup() as group:
                watch = group.create_task(self._watch_lease(assigned))
                await asyncio.wait(list(map(group.create_task, work)))
                watch.cancel()
        except* HandedOn as ended:
            log.info("match handed on", match=match, reason=str(first_of(ended)))
        except* ArenaError as failed:
            log.warning("match given up", match=match, reason=str(first_of(failed)))
            self.failed.set()

    async def try_out(self, upload: Upload, slot: Slot) -> None:
        """Hold its trial or, if it has passed that, fingerprint it. On failure, give it back."""
        try:
            await (self._hold_trial if upload.on_trial else self._fingerprint)(upload, slot)
        except Exception as error:
            known = isinstance(error, ArenaError)
            reason = str(error) if known else f"the runner failed with {type(error).__name__}"
            log.warning("trial given back", version=upload.label, reason=reason, exc_info=not known)
            self.failed.set()
            await patiently(partial(self._store.trials.release, self._runner, upload, reason))

    async def save_logs(self) -> None:
        """Runs for ever, apart from play, which never waits for the store."""
        while True:
            bot, entry = await self.unsaved_logs.get()
            place = (entry.match, entry.game, entry.seat)
            await patiently(partial(self._store.seat_logs.add, bot, *place, entry.text))
            self.unsaved_logs.task_done()

    async def _hold_trial(self, upload: Upload, slot: Slot) -> None:
        trials, runner = self._store.trials, self._runner
        name = (await patiently(partial(self._store.bots.get, upload.bot))).name
        try:
            async with self._uploads.holding(upload, slot) as bot:
                await patiently(partial(trials.note_built, runner, upload))
                result = await in_subprocess(hold_trial, slot, bot, name, upload.hash)
        except ProgramFailed as failed:
            result = TrialResult(str(failed), failed.output)
        await patiently(partial(trials.finish, runner, upload, **result._asdict()))
        log.info("trial ended", bot=name, version=upload.label, passed=not result.failure)

    async def _fingerprint(self, upload: Upload, slot: Slot) -> None:
        async with self._uploads.holding(upload, slot) as bot:
            taken = await self._fingerprinter.take(slot, upload, bot)
        await patiently(partial(self._store.trials.keep_fingerprint, self._runner, upload, taken))

    async def _referee(self, assigned: AssignedMatch, open_seats: OpenSeats, slot: Slot) -> None:
        venue = RunnersVenue(open_seats, slot.core_lock, self.counts, self._stopping, self.failed)
        match = HostedMatch(
            assigned.lease, self._store, venue, patiently, self.counts, self._record_days
        )
        # The next match is then being placed while this one's bots finish.
        match.on_finish = partial(self._request_task, Task.PLACE)
        try:
            await match.run()
        finally:
            await venue.close()
        self._request_task(Task.RATE)

    async def _relay(
        self, bot: str, assigned: AssignedMatch, open_seats: OpenSeats, slot: Slot
    ) -> None:
        ticket = await patiently(partial(self._store.runners.ticket, assigned.lease, bot))
        if not ticket:
            raise HandedOn("its lease ended before it began")
        relay = BotRelay(bot, assigned.uploads[bot], open_seats, slot.core_lock, self._stopping)
        await relay.play(Endpoint.of_referee(assigned.referee, ticket))

    async def _open_seats(
        self,
        assigned: AssignedMatch,
        slot: Slot,
        bot: str,
        offer: play_pb2.Offer,
        stack: AsyncExitStack,
    ) -> BotSeats:
        if not (hash := assigned.uploads.get(bot)):
            runnable = prepare_sample(slot, await patiently(partial(self._store.bots.name, bot)))
        elif upload := await patiently(partial(self._store.uploads.get, bot, hash)):
            runnable = await stack.enter_async_context(self._uploads.holding(upload, slot))
        else:
            raise Unavailable(f"the upload {hash[:LABEL_LENGTH]} has been erased")
        seats = BotSeats(SandboxLauncher(slot, runnable), offer, partial(self._keep_log, bot))
        stack.push_async_callback(seats.close)
        return seats

    async def _watch_lease(self, assigned: AssignedMatch) -> None:
        """Raise once the lease has ended, since a referee that has gone cannot tell us."""
        held = True
        while held:
            await asyncio.sleep(_LEASE_CHECK_SECONDS)
            held = await patiently(partial(self._store.runners.holds, assigned.lease))
        await asyncio.sleep(_LEASE_CHECK_SECONDS)  # A finished match's bots may be finishing too.
        raise HandedOn("its lease has ended")

    def _keep_log(self, bot: str, entry: SeatLog) -> None:
        if entry.text and not self.unsaved_logs.full():
            self.unsaved_logs.put_nowait((bot, entry))
