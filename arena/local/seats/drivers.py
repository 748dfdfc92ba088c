"""How a local game asks a seat for its moves; and the seats of a `Bot` object and a person."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from arena.local.match_setup import sitting_at
from arena.local.named_bots import BotInfo
from arena.local.watchdog import CallKind, CallTimer
from arena.match import Fault, Terms, TimedGame
from arena.rules import View
from arena.sdk import Bot, Failure, Outcome, Seat
from arena.sdk.loader import is_ours
from arena.sdk.workdir import Workdir, workdir_of


class SeatDriver(Protocol):
    """One seat of one game."""

    def answer(self) -> tuple[str | Failure, float]:
        """Its move, and the seconds to charge for it."""

    def tell_fault(self, fault: Fault) -> None:
        """Its last answer was a fault."""

    def finish(self) -> Failure | None:
        """The game is over."""


class LoadedBot(Protocol):
    """A bot that is ready to take any number of seats."""

    info: BotInfo

    def sit(self, terms: Terms, timed: TimedGame, seat: int, seed: int) -> SeatDriver: ...


class PythonBot:
    def __init__(self, info: BotInfo, bot_class: type[Bot], index: int, timer: CallTimer) -> None:
        self.info = info
        self.bot_class = bot_class
        self.index = index
        self.timer = timer
        # A bot with no folder of its own must not be left in its opponent's. A sample may be.
        self.workdir = workdir_of(bot_class) or (None if is_ours(bot_class) else Workdir())

    def sit(self, terms: Terms, timed: TimedGame, seat: int, seed: int) -> SeatDriver:
        sitting = sitting_at(terms, timed.number, seat)
        return _PythonSeat(self, Seat(self.bot_class, sitting, seed), timed)


class _PythonSeat:
    def __init__(self, bot: PythonBot, seat: Seat, timed: TimedGame) -> None:
        self._index, self._timer, self._workdir = bot.index, bot.timer, bot.workdir
        self._seat, self._number = seat, seat.sitting.seat
        self._timed = timed
        game: Any = timed.game
        self._hand = game.hand if seat.in_pinochle else game.known_view
        timed.rewind(self._number)

    def answer(self) -> tuple[str | Failure, float]:
        timed, number = self._timed, self._number
        self._seat.follow(timed.news(number))
        hand, left = self._hand(number), timed.time_left(number)
        if self._workdir:
            self._workdir.enter()
        self._timer.enter(CallKind.MOVE, self._index, timed.number, left)
        answer = self._seat.answer(hand, timed.game.legal, left, timed.seats[number].charged)
        return answer, self._timer.leave()

    def tell_fault(self, fault: Fault) -> None:
        """A `Bot` has no method for it: it sees the move that was made in its next view."""

    def finish(self) -> Failure | None:
        timed = self._timed
        self._seat.follow(timed.news(self._number))
        allowed = self._seat.sitting.conditions.absence_ms / 1000
        if self._workdir:
            self._workdir.enter()
        self._timer.enter(CallKind.FINISH, self._index, timed.number, allowed)
        text = "" if self._seat.in_pinochle else self._hand(self._number)
        failure = self._seat.finish(timed.game.places, timed.game.scores, timed.forfeit, text)
        self._timer.leave()
        return failure


class Question(NamedTuple):
    """A person's turn, or the end of their game."""

    names: tuple[str, ...]
    """Who is in each seat."""
    view: View | Any
    """A `GameView` in any other game."""
    outcome: Outcome | None = None
    """Set at the end, when no answer is wanted."""


Ask = Callable[[Question], str]


class Person:
    """Is on no clock, and holds one seat: a bot takes any others of its side."""

    def __init__(self, info: BotInfo, ask: Ask, partner: LoadedBot | None) -> None:
        self.info = info
        self._ask = ask
        self._partner = partner

    def sit(self, terms: Terms, timed: TimedGame, seat: int, seed: int) -> SeatDriver:
        names = [terms.players[player].name for player in timed.lineup]
        if self._partner:
            sides = terms.rules.sides
            if seat >= sides:
                return self._partner.sit(terms, timed, seat, seed)
            for partners_seat in range(seat + sides, len(names), sides):
                names[partners_seat] = self._partner.info.name
        return _PersonsSeat(self._ask, tuple(names), timed, seat)


class _PersonsSeat:
    def __init__(self, ask: Ask, names: tuple[str, ...], timed: TimedGame, seat: int) -> None:
        self._ask, self._names, self._timed, self._seat = ask, names, timed, seat

    def answer(self) -> tuple[str | Failure, float]:
        return self._ask(Question(self._names, self._view())), 0.0

    def tell_fault(self, fault: Fault) -> None:
        """Whoever asks a person asks again until the move is legal."""

    def finish(self) -> None:
        view, game = self._view(), self._timed.game
        side = self._timed.rules.side_of(self._seat)
        outcome = Outcome(side, game.places, game.scores, view.news, self._timed.forfeit)
        self._ask(Question(self._names, view, outcome))

    def _view(self) -> Any:
        view = self._timed.game.view(self._seat)
        return replace(view, news=tuple(self._timed.news(self._seat)))
