"""The bots' moves in people's practice games against uploads.

Such a game has no slot, as it would keep one idle or wait behind a season for one. It borrows one
slot's core for a move at a time, between the moves of the match there, whose clocks are stopped.
"""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial
from time import monotonic

import structlog

from arena.errors import ArenaError, NotFound
from arena.limits import limits
from arena.programs import ProgramFailed
from arena.sandbox import SandboxLauncher, Slot, prepare_sample
from arena.service.practice.game import PERSON, PracticeGame
from arena.store import Store
from arena.store.practice import PracticeTurn
from arena.wire.terms import offer_of
from arena.wire.turns import Answer, Turn, fault_to_wire
from workers.runner.jobs import patiently
from workers.runner.seats import BotSeats
from workers.runner.upload_cache import UploadCache

log = structlog.get_logger()

_WAIT_SECONDS = 2.0
_FROZEN_SECONDS = 300
"""How long a game's sandboxes wait for the person. New ones are told the game from its start."""


@dataclass
class _Table:
    game: PracticeGame
    seats: dict[int, BotSeats] = field(default_factory=dict)
    resources: AsyncExitStack = field(default_factory=AsyncExitStack)
    used: float = field(default_factory=monotonic)


class PracticeTables:
    def __init__(
        self,
        store: Store,
        uploads: UploadCache,
        slot: Slot,
        is_taken: Callable[[], bool],
        failed: asyncio.Event,
    ) -> None:
        """It sets `failed` if it cannot play."""
        self._store, self._uploads, self._slot = store, uploads, slot
        self._is_taken, self._failed = is_taken, failed
        self._tables: dict[str, _Table] = {}
        """Least recently used first."""

    async def serve(self, runner: str) -> None:
        """Until cancelled, make a move in each game in turn."""
        last_call, due = "0", list[str]()
        try:
            while True:
                wait = 0 if due else _WAIT_SECONDS
                calls = await patiently(
                    partial(self._store.practice.calls, runner, last_call, wait)
                )
                for call, id in calls.items():
                    last_call = call
                    if id not in due:
                        due.append(id)
                if due and await self._advance(id := due.pop(0)):
                    due.append(id)
                for id, table in list(self._tables.items()):
                    if table.game.over or monotonic() - table.used > _FROZEN_SECONDS:
                        await self._close(id)
        finally:
            await asyncio.gather(*map(self._close, list(self._tables)))

    async def _advance(self, id: str) -> bool:
        """Returns whether a bot moved. If none could, the person's page will call again."""
        try:
            table = await self._table(id)
            if (seat := table.game.bots_seat) is None:
                return False
            if await self._move(table, seat):
                return True
        except NotFound:
            pass
        except Exception as error:
            known = isinstance(error, ArenaError)
            log.warning("a practice game must wait", reason=str(error), exc_info=not known)
            self._failed.set()
        await self._close(id)
        return False

    async def _table(self, id: str) -> _Table:
        table = self._tables.pop(id, None) or _Table(await PracticeGame.read(self._store, id))
        self._tables[id], table.used = table, monotonic()
        await table.game.catch_up(self._store)
        for oldest in list(self._tables)[: -limits().frozen_practice_games]:
            await self._close(oldest)
        return table

    async def _move(self, table: _Table, seat: int) -> bool:
        game, held = table.game, 0.0
        try:
            seats = table.seats[seat] = table.seats.get(seat) or await self._open_seats(table, seat)
        except ProgramFailed as failed:
            answer = Answer(error=str(failed))
        else:
            async with self._slot.core_lock:
                began = monotonic()
                answer = await seats.answer(Turn.next_in(game.timed))
                held = monotonic() - began
        added = await game.add(self._store, PracticeTurn(*answer))
        if game.fault and seat in table.seats:
            table.seats[seat].tell_fault(fault_to_wire(game.timed, game.fault))
        if self._is_taken():  # So that the match there has at least half of the core's time.
            await asyncio.sleep(held)
        return added

    async def _open_seats(self, table: _Table, seat: int) -> BotSeats:
        setup, slot = table.game.setup, self._slot
        if setup.rules.side_of(seat) == PERSON:
            runnable = prepare_sample(slot, setup.partner)
        elif upload := await self._store.uploads.get(setup.opponent, setup.upload):
            runnable = await table.resources.enter_async_context(
                self._uploads.holding(upload, slot)
            )
        else:
            raise NotFound("the upload has been erased")
        # What it prints is for its owner, who may not be the person, so none is kept.
        offer = offer_of(table.game.terms, you=seat)
        seats = BotSeats(SandboxLauncher(slot, runnable), offer, keep_log=lambda _: None)
        table.resources.push_async_callback(seats.close)
        return seats

    async def _close(self, id: str) -> None:
        if table := self._tables.pop(id, None):
            await table.resources.aclose()
