"""A program that reads lines, as the `Bot` that `arena bot run` puts online."""

import weakref
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from arena.match import Conditions
from arena.programs.commands import BotCommand
from arena.programs.loop_thread import LoopThread
from arena.programs.pipe import PipeLauncher
from arena.programs.seat import ProgramSeat, introduce
from arena.rules import View
from arena.sdk import Bot, Failure, GameView, Outcome
from arena.sdk.parameters import version_with
from arena.wire.terms import offer_for
from arena.wire.turns import Turn, game_end_of

_SEATS_A_TABLE = 2
_MOST_SPARES = 32


class _SeatPool:
    """A referee's clock allows for no start-up, so some processes are always ready beforehand."""

    def __init__(self, loop: LoopThread, launcher: PipeLauncher, spares: int) -> None:
        self.loop, self._launcher = loop, launcher
        self._open: set[ProgramSeat] = set()
        self._spares = deque(self._start() for _ in range(spares))
        for spare in self._spares:
            spare.result()

    def take(self) -> ProgramSeat:
        self._spares.append(self._start())
        return self._spares.popleft().result()

    def give_back(self, seat: ProgramSeat) -> None:
        if seat in self._open:
            self._open.discard(seat)
            self.loop.start(seat.close())

    def close(self) -> None:
        for spare in self._spares:
            spare.exception()
        while self._open:
            self.loop.call(self._open.pop().close())

    def _start(self) -> Future[ProgramSeat]:
        async def start() -> ProgramSeat:
            await seat.hello()
            return seat

        self._open.add(seat := ProgramSeat(self._launcher, "bot"))
        return self.loop.start(start())


class _ProgramAsBot(Bot):
    seats: _SeatPool

    def start(self) -> None:
        at = self.sitting
        self._offer = offer_for(at.match, at.rules, at.conditions, at.players, at.you)
        self._seat = self.seats.take()
        # A bot is not told of a match that is handed on: it is just let go.
        self._leave = weakref.finalize(self, self.seats.give_back, self._seat)

    def move(self, view: View | GameView) -> str | Failure:  # type: ignore[override]
        turn = Turn.of_view(view, self.sitting.game)
        answer = self.seats.loop.call(self._seat.answer(self._offer, turn))
        return Failure(answer.error) if answer.error else answer.move

    def finish(self, outcome: Outcome) -> None:
        end = game_end_of(
            outcome.news, outcome.places, outcome.scores, outcome.forfeit, outcome.text or None
        )
        self.seats.loop.call(self._seat.finish(end))
        self._leave()


@contextmanager
def as_bot(command: BotCommand, tables: int) -> Iterator[type[Bot]]:
    """Raises an `ArenaError` if the program does not start."""
    launcher = PipeLauncher(command, Conditions().absence_ms / 1000, detached=True)
    with LoopThread() as loop:
        version, games = loop.call(introduce(launcher, "the program"))
        seats = _SeatPool(loop, launcher, min(2 * _SEATS_A_TABLE * tables, _MOST_SPARES))
        try:
            version = version_with(version or command.version, command.parameters)
            own = {"seats": seats, "games": games, "version": version}
            yield type("Piped", (_ProgramAsBot,), own)
        finally:
            seats.close()
