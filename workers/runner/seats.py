"""One bot's seats in one match, each of which is a process in a sandbox."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from arena.programs.seat import Launcher, ProgramSeat
from arena.store.seat_logs import SeatLog
from arena.v1 import play_pb2
from arena.wire.turns import Answer, Turn


class BotSeats:
    """Each seat is made for its first turn, and lasts one game."""

    def __init__(
        self, launcher: Launcher, offer: play_pb2.Offer, keep_log: Callable[[SeatLog], None]
    ) -> None:
        self._launcher, self._offer, self._keep_log = launcher, offer, keep_log
        self._open: dict[tuple[int, int], ProgramSeat] = {}
        """By game and seat."""

    def answer(self, turn: Turn) -> Awaitable[Answer]:
        offer, place = self._offer, (turn.game, turn.seat)
        if place not in self._open:
            self._open[place] = ProgramSeat(self._launcher, offer.players[offer.you])
        return self._open[place].answer(offer, turn)

    def given_back(self, turn: Turn) -> float:
        """The seconds for which the runner was stalled in the turn that was just answered."""
        return self._open[turn.game, turn.seat].given_back

    def tell_fault(self, fault: play_pb2.Fault) -> None:
        if seat := self._open.get((fault.game, fault.seat)):
            seat.tell_fault(fault)

    async def finish(self, end: play_pb2.GameEnd) -> None:
        if seat := self._open.get((end.game, end.seat)):
            await seat.finish(end)
            await self._close((end.game, end.seat))

    async def close(self) -> None:
        await asyncio.gather(*map(self._close, list(self._open)))

    async def _close(self, place: tuple[int, int]) -> None:
        seat = self._open[place]
        await seat.close()
        del self._open[place]
        failure = f"[{seat.failure}]\n" if seat.failure else ""
        self._keep_log(SeatLog(self._offer.match, *place, seat.output + failure))


OpenSeats = Callable[[str, play_pb2.Offer, AsyncExitStack], Awaitable[BotSeats]]
"""Gives the seats of the bot with that id, until the stack closes. Its errors are not the bot's."""
