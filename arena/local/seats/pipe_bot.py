"""A bot that has a process for each seat and game: one that reads lines, or any in a sandbox."""

from collections.abc import Callable

from arena.local.named_bots import BotInfo
from arena.local.seats.drivers import SeatDriver
from arena.match import Fault, Terms, TimedGame
from arena.programs.pipe import LoopThread, introduce
from arena.programs.seat import Launcher, ProgramSeat
from arena.programs.turns import Turn
from arena.sdk import Failure
from arena.wire.terms import offer_of
from arena.wire.turns import fault_to_wire, game_end


class PipeBot:
    def __init__(
        self, name: str, launcher: Callable[[int], Launcher], loop: LoopThread, label: str = ""
    ) -> None:
        """`launcher` is given a seat's seed. Raises `FailedToStart`."""
        self.loop, self._launcher = loop, launcher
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
        return _PipeSeat(self, own, terms, timed, seat)

    def leave(self, seat: ProgramSeat) -> None:
        self.loop.call(seat.close())
        self._seats.remove(seat)
        self._logs[seat.output] = None

    def close(self) -> None:
        while self._seats:
            self.leave(self._seats[0])


class _PipeSeat:
    def __init__(
        self, bot: PipeBot, seat: ProgramSeat, terms: Terms, timed: TimedGame, number: int
    ) -> None:
        self._bot, self._seat, self._timed, self._number = bot, seat, timed, number
        self._call = bot.loop.call
        self._offer = offer_of(terms, you=timed.lineup[number])
        self._told = False

    def answer(self) -> tuple[str | Failure, float]:
        turn, self._told = Turn.next_in(self._timed, from_start=not self._told), True
        answer = self._call(self._seat.answer(self._offer, turn))
        return Failure(answer.error) if answer.error else answer.move, answer.time_taken

    def rebuke(self, fault: Fault) -> None:
        async def tell() -> None:
            self._seat.rebuke(fault_to_wire(self._timed, fault, table=0, turn=0))

        self._call(tell())

    def finish(self) -> None:
        self._call(
            self._seat.finish(game_end(self._timed, self._number, table=0, from_start=False))
        )
        self._bot.leave(self._seat)
