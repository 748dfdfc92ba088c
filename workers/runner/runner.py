"""A runner as the store knows it: its heartbeat, the work that it takes, and draining."""

import asyncio
import os
import secrets
import socket
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
import structlog

from arena.errors import Unavailable
from arena.match.clock import TICK_SECONDS
from arena.sandbox import Slot
from arena.service.tasks import RequestTask, Task
from arena.store import Lease, Store
from arena.store.runners import AssignedMatch
from arena.store.upload_values import Upload
from workers.runner.jobs import Jobs, patiently
from workers.runner.practice import PracticeTables
from workers.runner.upload_cache import UploadCache

log = structlog.get_logger()

Check = Callable[[], Awaitable[str]]
"""Says why this machine cannot run bots at present; empty if it can."""

STARTING = "the runner is still starting: try again in a moment"
_DRAIN_SECONDS = 30
_BEAT_SECONDS = 1.0
_WAIT_SECONDS = 2.0
_RESCAN_SECONDS = 10
_CHECK_SECONDS = 5
_PARTING_SECONDS = 2
_CROWD_CHECK_SECONDS = 0.1


class Runner:
    def __init__(
        self, store: Store, uploads: UploadCache, request_task: RequestTask, record_days: int
    ) -> None:
        self.id = secrets.token_hex(8)
        self._store, self._uploads, self._request_task = store, uploads, request_task
        self._cores = 0
        self._runtime: dict[str, Any] = {}
        self._problem = STARTING
        self._free: asyncio.Queue[Slot] = asyncio.Queue()
        self._busy: set[int] = set()
        self._pinned = asyncio.Event()
        self._matches: dict[Lease, asyncio.Task[None]] = {}
        self._trials: dict[asyncio.Task[None], Upload] = {}
        self._stopping = asyncio.Event()
        self._changed = asyncio.Event()
        self._should_place = False
        """Whether the next beat may let a worker place something that it could not."""
        self._jobs = Jobs(self.id, store, uploads, self._stopping, request_task, record_days)

    @property
    def _slots(self) -> int:
        return 0 if self._problem or self._stopping.is_set() else self._cores

    async def keep_beating(self) -> None:
        """Each beat also looks for trials, since nothing announces them."""
        reachable = True
        while True:
            should_place, self._should_place = self._should_place, False
            self._changed.clear()
            try:
                await self._beat()
                while len(self._trials) < self._slots:
                    if not await self._take_trial():
                        break
            except Unavailable as error:
                if reachable:
                    log.warning("the store is unavailable", reason=str(error))
                reachable = False
            else:
                if should_place or not reachable:
                    self._request_task(Task.PLACE)
                reachable = True
            with suppress(TimeoutError):
                async with asyncio.timeout(_BEAT_SECONDS):
                    await self._changed.wait()

    def refuse(self, runtime: dict[str, Any], problem: str) -> None:
        """Offer no slot, and let entrants see why this machine runs no uploads."""
        self._runtime = runtime
        self._set_problem(problem)

    async def work(self, slots: Sequence[Slot], runtime: dict[str, Any], check: Check) -> None:
        """Offer the slots, and use them until cancelled."""
        for slot in slots:
            self._free.put_nowait(slot)
        self._cores, self._runtime = len(slots), runtime
        self._all_cores = os.sched_getaffinity(0)
        self._set_problem("")
        lent, failed = slots[-1], self._jobs.failed
        practice = PracticeTables(
            self._store, self._uploads, lent, lambda: lent.core in self._busy, failed
        )
        async with asyncio.TaskGroup() as group:
            group.create_task(self._jobs.save_logs())
            group.create_task(practice.serve(self.id))
            group.create_task(self._leave_crowded_cores())
            group.create_task(self._pause_after_failures(check))
            await self._take_matches()

    async def drain(self) -> None:
        """Take no more, and let our matches be handed on after the deals in play."""
        log.info("draining", matches=len(self._matches), trials=len(self._trials))
        self._stopping.set()
        self._changed.set()
        trials = dict(self._trials)
        for trial in trials:
            trial.cancel()
        if self._matches:
            await asyncio.wait(self._matches.values(), timeout=_DRAIN_SECONDS)
        for match in self._matches.values():
            match.cancel()
        await asyncio.gather(*trials, *self._matches.values(), return_exceptions=True)
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(_PARTING_SECONDS):
                for upload in trials.values():
                    await self._store.trials.release(self.id, upload)
                await self._jobs.unsaved_logs.join()

    async def leave(self) -> None:
        """Call it once the heartbeat has stopped, since another would put the runner back."""
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(_PARTING_SECONDS):
                await self._store.runners.leave(self.id)

    async def _beat(self) -> None:
        counts = msgspec.json.encode(self._jobs.counts) if self._cores else b""
        await self._store.runners.beat(
            self.id, socket.gethostname(), self._slots, self._runtime, self._problem, counts
        )

    async def _take_trial(self) -> bool:
        if self._jobs.failed.is_set():  # It may fail the same trial again, until that is given up.
            return False
        if not (upload := await self._store.trials.claim(self.id)):
            return False
        if self._stopping.is_set():
            await self._store.trials.release(self.id, upload)
            return False
        task = self._start(partial(self._jobs.try_out, upload))
        self._trials[task] = upload
        task.add_done_callback(self._trials.pop)
        task.add_done_callback(lambda _: self._request_task(Task.PLACE))
        return True

    async def _take_matches(self) -> None:
        seen: set[Lease] = set()
        while True:
            # From the start again now and then, in case Redis has lost an acknowledged write.
            fence, rescan_at = 0, time.monotonic() + _RESCAN_SECONDS
            earlier, seen = seen, set()
            while time.monotonic() < rescan_at:
                read = partial(self._store.runners.assigned, self.id, fence, _WAIT_SECONDS)
                for assigned in await patiently(read):
                    seen.add(lease := assigned.lease)
                    fence = lease.fence
                    if lease not in earlier and not self._stopping.is_set():
                        self._play(assigned)

    async def _pause_after_failures(self, check: Check) -> None:
        """Offer no slot until the check passes, or a full disk would get matches set aside."""
        while await self._jobs.failed.wait():
            while problem := await check():
                if problem != self._problem:
                    log.warning("runner cannot run bots", reason=problem)
                self._set_problem(problem)
                await asyncio.sleep(_CHECK_SECONDS)
            self._jobs.failed.clear()
            self._set_problem("")

    def _set_problem(self, problem: str) -> None:
        self._problem, self._should_place = problem, True
        self._changed.set()

    def _play(self, assigned: AssignedMatch) -> None:
        lease = assigned.lease
        self._matches[lease] = self._start(partial(self._jobs.play, assigned))
        self._matches[lease].add_done_callback(lambda _: self._matches.pop(lease))

    def _start(self, job: Callable[[Slot], Awaitable[None]]) -> asyncio.Task[None]:
        async def run() -> None:
            # The store frees a slot as its match ends, a moment before its sandboxes have gone.
            slot = await self._free.get()
            self._pin_to(self._busy | {slot.core})
            try:
                await job(slot)
            except Exception:
                log.exception("a job failed")
            finally:
                self._free.put_nowait(slot)
                self._pin_to(self._busy - {slot.core})
                self._changed.set()

        return asyncio.create_task(run())

    def _pin_to(self, cores: set[int]) -> None:
        """Run where the bots do: to wake another core at every move would double a game's time."""
        self._busy = cores
        os.sched_setaffinity(0, cores or self._all_cores)
        if cores:
            self._pinned.set()
        else:
            self._pinned.clear()

    async def _leave_crowded_cores(self) -> None:
        """A bot is not charged while we are stalled, so it must not be able to crowd us out."""
        now = asyncio.get_running_loop().time
        while await self._pinned.wait():
            due = now() + _CROWD_CHECK_SECONDS
            await asyncio.sleep(_CROWD_CHECK_SECONDS)
            if now() > due + TICK_SECONDS:
                os.sched_setaffinity(0, self._all_cores)
                self._pinned.clear()
