"""One seat of one game. Every call to a `Bot` object is made here, in local play as online."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from time import perf_counter

from arena.errors import InvalidInput
from arena.rules import Card, Event, EventKind, Move, View
from arena.sdk.bot import Bot, Outcome, Sitting
from arena.sdk.failures import Failure, one_line

_DEAL = EventKind.DEAL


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
        self._events: list[Event] = []
        self._told = 0
        self._deal: tuple[Event, ...] = ()

    def follow(self, events: Sequence[Event], from_start: bool = False) -> None:
        """Add what the seat has seen. Events `from_start` are news only where they are new."""
        if not from_start:
            self._events += events
            return
        if list(events[: self._told]) != self._events[: self._told]:
            # The object remembers a game that did not happen.
            self._bot, self._told, self._deal = None, 0, ()
        self._events = list(events)

    def afresh(self) -> "Seat":
        """The same seat with a new `Bot` object, to which the whole game will be news."""
        seat = Seat(self._bot_class, self.sitting, self._seed)
        seat.follow(self._events)
        return seat

    def answer(
        self, hand: tuple[Card, ...], legal: tuple[Move, ...], time_left: float, time_charged: float
    ) -> str | Failure:
        """The bot's move. Whether it is legal, or a move at all, is for the referee to say."""
        try:
            bot = self._bot
            if bot is None:
                began = perf_counter()
                bot = self._start()
                time_left -= perf_counter() - began
            news, sitting = self._news(), self.sitting
            move = bot.move(
                View(
                    sitting.rules,
                    sitting.seat,
                    hand,
                    legal,
                    self._deal,
                    news,
                    time_left if time_left > 0 else 0.0,
                    time_charged,
                )
            )
            return move if type(move) is Move else _as_answer(move)
        except BaseException as error:
            return _failure(error)

    def finish(
        self, places: Sequence[int], scores: Sequence[int], forfeit: str = ""
    ) -> Failure | None:
        """Tell the bot how the game ended. `places` and `scores` are by side."""
        side = self.sitting.rules.side_of(self.sitting.seat)
        try:
            bot = self._start() if self._bot is None else self._bot
            bot.finish(Outcome(side, tuple(places), tuple(scores), self._news(), forfeit))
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

    def _news(self) -> tuple[Event, ...]:
        news = tuple(self._events[self._told :])
        self._told += len(news)
        self._deal += news
        for event in news:
            if event.kind is _DEAL:
                self._deal = news[news.index(event) :]
        return news


def _as_answer(returned: object) -> str | Failure:
    if isinstance(returned, Card):
        return Failure(f"move() returned the card {returned}: return Move.play(card) or the like")
    if isinstance(returned, str):
        with suppress(InvalidInput):
            return Move(returned)
        return one_line(returned)
    what = "None" if returned is None else f"an object of type {type(returned).__name__}"
    return Failure(one_line(f"move() returned {what}, not a Move: return one of view.legal"))


def _failure(error: BaseException) -> Failure:
    on_main_thread = threading.current_thread() is threading.main_thread()
    if isinstance(error, KeyboardInterrupt) and on_main_thread:
        raise error  # It is the person's Ctrl-C, and no fault of the bot's.
    return Failure.of(error)
