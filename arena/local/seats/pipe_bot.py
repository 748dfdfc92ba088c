"""A bot that has a process for each seat and game: one that reads lines, or any in a sandbox."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from arena.local.named_bots import BotInfo
from arena.local.seats.drivers import SeatDriver
from arena.match import Fault, Terms, TimedGame
from arena.programs.loop_thread import LoopThread
from arena.programs.seat import Launcher, ProgramSeat, introduce
from arena.sdk import Failure
from arena.v1 import play_pb2
from arena.wire.terms import offer_of
from arena.wire.turns import Answer, Turn, fault_to_wire, game_end


class PipeBot:
    def __init__(
        self, name: str, launcher: Callable[[int], Launcher], loop: LoopThread, label: str = ""
    ) -> None:
        """`launcher` is given a seat's seed. Raises `ProgramFailed`."""
        self._loop, self._launcher = loop, launcher
        self._seats: list[ProgramSeat] = []
        self._logs: dict[str, None] = {}
        version, games = loop.call(introduce(launcher(0), name))
        self.info = BotInfo(name, version or label, games)

    @property
    def output(self) -> str:
        """What its sandboxes have printed, without repeats."""
        return "".join(self._logs)

    def sit(self, terms: Terms, timed: TimedGame, seat: int, seed: int) -> SeatDriver:
        self._seats.append(own := ProgramSeat(self._launcher(seed), self.info.name))
        return ProgramDriver(own, self._loop, terms, timed, seat, partial(self._leave, own))

    def close(self) -> None:
        while self._seats:
            self._leave(self._seats[0])

    def _leave(self, seat: ProgramSeat) -> None:
        self._loop.call(seat.close())
        self._seats.remove(seat)
        self._logs[seat.output] = None


class Answering(Protocol):
    async def answer(self, offer: play_pb2.Offer, turn: Turn) -> Answer: ...

    def tell_fault(self, fault: play_pb2.Fault) -> None: ...

    async def finish(self, end: play_pb2.GameEnd) -> None: ...


class ProgramDriver:
    """The seat of any program. Its messages pass through the thread of the `loop`."""

    def __init__(
        self,
        program: Answering,
        loop: LoopThread,
        terms: Terms,
        timed: TimedGame,
        seat: int,
        leave: Callable[[], None] = lambda: None,
    ) -> None:
        self._program, self._call, self._leave = program, loop.call, leave
        self._timed, self._seat = timed, seat
        self._offer = offer_of(terms, you=timed.lineup[seat])
        timed.rewind(seat)

    def answer(self) -> tuple[str | Failure, float]:
        answer = self._call(self._program.answer(self._offer, Turn.next_in(self._timed)))
        return Failure(answer.error) if answer.error else answer.move, answer.time_taken

    def tell_fault(self, fault: Fault) -> None:
        async def tell() -> None:
            self._program.tell_fault(fault_to_wire(self._timed, fault))

        self._call(tell())

    def finish(self) -> None:
        self._call(self._program.finish(game_end(self._timed, self._seat)))
        self._leave()
