"""One seat of one game. Every call to a `Bot` object is made here, in local play as online."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from operator import attrgetter
from time import perf_counter
from typing import Any, NamedTuple

from arena.errors import InvalidInput, one_line
from arena.games.rules import GameView, Score, Spec
from arena.games.running import LONGEST_MOVE
from arena.names import is_printable
from arena.rules import Card, EventKind, Move, View
from arena.sdk.bot import Bot, Outcome, Sitting, moves_many
from arena.sdk.failures import Failure

_DEAL = EventKind.DEAL
_scores = attrgetter("scores")

Hand = tuple[Card, ...] | str
"""A seat's cards; or in a game other than Pinochle, the text of its view."""


class Seat:
    """Tell it what the seat has seen with `follow`, then ask it for an `answer`.

    The `Bot` object is made when it is first needed, so that a failure to make it is an answer too.
    """

    def __init__(self, bot_class: type[Bot], sitting: Sitting, seed: int | str | None = None):
        """`seed` is for the bot's `rng`."""
        self.sitting = sitting
        self._bot_class = bot_class
        self._seed = seed
        self._bot: Bot | None = None
        self._moves_many = moves_many(bot_class)
        self._skips_forced = bot_class.skip_forced is True
        self.in_pinochle = not isinstance(sitting.rules, Spec)
        self._earlier: list[Any] = []
        """What the object was told of earlier deals."""
        self._deal: tuple[Any, ...] = ()
        """What it was told of the present one, or of a whole game that has no deals."""
        self._untold: tuple[Any, ...] = ()

    def follow(self, events: Sequence[Any], from_start: bool = False) -> None:
        """Add what the seat has seen. Events `from_start` are news only where they are new."""
        if not from_start:
            self._untold += tuple(events)
            return
        told = [*self._earlier, *self._deal]
        if list(events[: len(told)]) != told:
            # The object remembers a game that did not happen.
            self._bot, self._earlier, self._deal, told = None, [], (), []
        self._untold = tuple(events[len(told) :])

    def afresh(self) -> "Seat":
        """The same seat with a new `Bot` object, to which the whole game will be news."""
        seat = Seat(self._bot_class, self.sitting, self._seed)
        seat.follow([*self._earlier, *self._deal, *self._untold])
        return seat

    def answer(
        self, hand: Hand, legal: tuple[str, ...], time_left: float, time_charged: float
    ) -> str | Failure:
        """The bot's move. Whether it is legal, or a move at all, is for the referee to say."""
        if self._skips_forced and len(legal) == 1:
            return legal[0]
        if self._moves_many:
            return answer_many([SeatTurn(self, hand, legal, time_left, time_charged)])[0]
        try:
            bot = self._bot
            if bot is None:
                began = perf_counter()
                bot = self._start()
                time_left -= perf_counter() - began
            move = bot.move(self._view(hand, legal, time_left, time_charged))
            return move if type(move) is Move else _as_answer(move, "move", self.in_pinochle)
        except BaseException as error:
            return _failure(error)

    def finish(
        self, places: Sequence[int], scores: Sequence[Score], forfeit: str = "", text: str = ""
    ) -> Failure | None:
        """Tell the bot how the game ended. `places` and `scores` are by side."""
        side = self.sitting.rules.side_of(self.sitting.seat)
        try:
            bot = self._start() if self._bot is None else self._bot
            bot.finish(Outcome(side, tuple(places), tuple(scores), self._news(), forfeit, text))
        except BaseException as error:
            return _failure(error)
        return None

    def _start(self) -> Bot:
        bot = self._bot_class()
        # Past `__setattr__`, so that a bot may be a frozen dataclass.
        vars(bot).update(sitting=self.sitting, _rng_seed=self._seed)
        bot.start()
        self._bot = bot
        return bot

    def _view(self, hand: Any, legal: Any, time_left: float, time_charged: float) -> Any:
        news, sitting = self._news(), self.sitting
        left = time_left if time_left > 0 else 0.0
        kind: type[Any] = View if self.in_pinochle else GameView
        return kind(sitting.rules, sitting.seat, hand, legal, self._deal, news, left, time_charged)

    def _news(self) -> tuple[Any, ...]:
        news, self._untold = self._untold, ()
        self._deal += news
        if self.in_pinochle and any(map(_scores, news)):  # Only a deal's start and end have them.
            for place, event in enumerate(news):
                if event.kind is _DEAL:
                    deal = news[place:]
                    self._earlier += self._deal[: -len(deal)]
                    self._deal = deal
        return news


class SeatTurn(NamedTuple):
    """A seat, and what its `answer` would be given."""

    seat: Seat
    hand: Hand
    legal: tuple[str, ...]
    time_left: float
    time_charged: float


def answer_many(questions: Sequence[SeatTurn]) -> list[str | Failure]:
    """Ask seats of one bot with one call to its `move_many`. If that fails, they all do."""
    began = perf_counter()
    answers: dict[Seat, str | Failure] = {}
    bots: dict[Seat, Bot] = {}
    for seat, _, legal, _, _ in questions:
        if seat._skips_forced and len(legal) == 1:
            answers[seat] = legal[0]
            continue
        try:
            bots[seat] = seat._start() if seat._bot is None else seat._bot
        except BaseException as error:
            answers[seat] = _failure(error)
    spent = perf_counter() - began
    turns = [
        (bots[seat], seat._view(hand, legal, time_left - spent, time_charged))
        for seat, hand, legal, time_left, time_charged in questions
        if seat in bots
    ]
    if turns:
        answers.update(zip(bots, _ask_many(turns), strict=True))
    return [answers[question.seat] for question in questions]


def _ask_many(turns: list[tuple[Bot, View | GameView]]) -> list[str | Failure]:
    count = len(turns)
    try:
        returned = turns[0][0].move_many(turns)
        if isinstance(returned, str) or not isinstance(returned, Iterable):
            failure = Failure(one_line(f"move_many() returned {_what(returned)}, not a list"))
        elif len(moves := list(returned)) != count:
            failure = Failure(f"move_many() must return a move a turn: {count}, not {len(moves)}")
        else:
            return [
                move if type(move) is Move else _as_answer(move, "move_many", type(view) is View)
                for move, (_, view) in zip(moves, turns, strict=True)
            ]
    except BaseException as error:
        failure = _failure(error)
    return [failure] * count


def _as_answer(returned: object, method: str, in_pinochle: bool) -> str | Failure:
    if isinstance(returned, Failure):
        return returned
    if not in_pinochle:
        if not isinstance(returned, str):
            what = _what(returned)
            return Failure(one_line(f"{method}() returned {what}: return one of view.legal"))
        fit = len(returned) <= LONGEST_MOVE and is_printable(returned)
        return str(returned) if fit else one_line(returned)
    if isinstance(returned, Card):
        return Failure(
            f"{method}() returned the card {returned}: return Move.play(card) or the like"
        )
    if isinstance(returned, str):
        with suppress(InvalidInput):
            return Move(returned)
        return one_line(returned)
    what = _what(returned)
    return Failure(one_line(f"{method}() returned {what}, not a Move: return one of view.legal"))


def _what(returned: object) -> str:
    return "None" if returned is None else f"an object of type {type(returned).__name__}"


def _failure(error: BaseException) -> Failure:
    on_main_thread = threading.current_thread() is threading.main_thread()
    if isinstance(error, KeyboardInterrupt) and on_main_thread:
        raise error  # It is the person's Ctrl-C, and no fault of the bot's.
    return Failure.of(error)
