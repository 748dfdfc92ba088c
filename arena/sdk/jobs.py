"""What a thread is given to do: a turn, many turns at once, or the end of a game."""

import asyncio
import logging
import threading
from collections.abc import Sequence
from time import perf_counter

from arena.errors import one_line
from arena.sdk.bot import Bot, moves_many
from arena.sdk.failures import Failure, Repeats
from arena.sdk.seat import Hand, Seat, SeatTurn, answer_many
from arena.sdk.stream import Stream
from arena.sdk.threads import BotThreads
from arena.v1 import play_pb2
from arena.wire.events import SEPARATOR, cards_from_wire, events_from_wire, game_events_from_wire
from arena.wire.legal import legal_from_text
from arena.wire.turns import Turn, scores_from_wire

_log = logging.getLogger("arena.sdk")


class OnlineBot:
    """What all of a bot's tables share, at whichever referee."""

    def __init__(self, bot_class: type[Bot], threads: BotThreads) -> None:
        self.bot_class = bot_class
        self.threads = threads
        self.turns = _Batches(threads) if moves_many(bot_class) else threads
        """Where its turns go."""
        self.finishing: set[asyncio.Future[None]] = set()
        """The calls to `Bot.finish` that are queued or running."""
        self._repeats = Repeats()

    def report(self, seat: Seat, failure: Failure) -> None:
        if text := self._repeats.describe(failure):
            at = seat.sitting
            _log.error("%s: %s", where(at.match, at.game, at.seat), text)


class TurnJob:
    """A turn on its way to a thread and back."""

    __slots__ = (
        *("answer", "charged", "due", "bot", "hand"),
        *("id", "legal", "seat", "sequel", "stream"),
    )

    hand: Hand
    legal: tuple[str, ...]

    def __init__(self, turn: Turn, seat: Seat, bot: OnlineBot, stream: Stream, now: float) -> None:
        self.id = turn.id
        if seat.in_pinochle:
            self.hand, self.legal = cards_from_wire(turn.hand), legal_from_text(turn.legal)
        else:
            self.hand, self.legal = turn.view or "", tuple(turn.legal.split(SEPARATOR))
        self.due = now + turn.time_left
        self.charged = turn.time_charged
        self.seat = seat
        self.bot = bot
        self.stream = stream
        """The answer goes only to a stream that asked: a restarted referee may reuse an id."""
        self.answer: str | Failure | None = None
        self.sequel: FinishJob | None = None
        """The end of its game, if that came while the bot was still thinking."""

    def work(self, now: float) -> None:
        self.answer = self.seat.answer(self.hand, self.legal, self.due - now, self.charged)

    def deliver(self) -> None:
        answer = self.answer
        assert answer is not None
        self.stream.answer(self.id, answer)
        if isinstance(answer, Failure):
            self.bot.report(self.seat, answer)
        if self.sequel:
            self.sequel.submit()


class _Batch:
    """Turns that go to one call of `Bot.move_many`."""

    def __init__(self, turns: list[TurnJob], batches: "_Batches") -> None:
        self.turns = turns
        self.due = min(turn.due for turn in turns)
        self._batches = batches

    def work(self, now: float) -> None:
        questions = [
            SeatTurn(turn.seat, turn.hand, turn.legal, turn.due - now, turn.charged)
            for turn in self.turns
        ]
        for turn, answer in zip(self.turns, answer_many(questions), strict=True):
            turn.answer = answer

    def deliver(self) -> None:
        for turn in self.turns:
            turn.deliver()
        self._batches.done(self)


class _Batches:
    """Stands before the threads. Turns gather while one call runs, and all go to the next."""

    def __init__(self, threads: BotThreads) -> None:
        self._threads = threads
        self._waiting: dict[TurnJob, None] = {}
        self._running: list[_Batch] = []

    def submit(self, turns: Sequence[TurnJob]) -> None:
        self._waiting.update(dict.fromkeys(turns))
        # A call that has run out of time may never return, and must not hold up the rest.
        if self._waiting and all(batch.due < perf_counter() for batch in self._running):
            batch = _Batch(list(self._waiting), self)
            self._waiting.clear()
            self._running.append(batch)
            self._threads.submit([batch])

    def done(self, batch: _Batch) -> None:
        self._running.remove(batch)
        self.submit([])

    def withdraw(self, turn: TurnJob) -> bool:
        waited = turn in self._waiting
        self._waiting.pop(turn, None)
        return waited

    def thread_of(self, turn: TurnJob) -> threading.Thread | None:
        batch = next((batch for batch in self._running if turn in batch.turns), None)
        return self._threads.thread_of(batch) if batch else None


class FinishJob:
    """The end of a game, on its way to a thread and back."""

    def __init__(self, end: play_pb2.GameEnd, seat: Seat, bot: OnlineBot) -> None:
        read = events_from_wire if seat.in_pinochle else game_events_from_wire
        self._events, self._from_start = read(end.events), end.from_start
        self._outcome = (tuple(end.places), scores_from_wire(end), end.forfeit, end.view)
        self._seat = seat
        self._bot = bot
        self._failure: Failure | None = None
        self._returned: asyncio.Future[None] = asyncio.Future()

    def submit(self) -> None:
        self._bot.finishing.add(self._returned)
        self._bot.threads.submit([self])

    def work(self, now: float) -> None:
        self._seat.follow(self._events, self._from_start)
        self._failure = self._seat.finish(*self._outcome)

    def deliver(self) -> None:
        self._bot.finishing.remove(self._returned)
        self._returned.set_result(None)
        if self._failure:
            self._bot.report(self._seat, self._failure)


def where(match: str, game: int, seat: int) -> str:
    return f"match {one_line(match)}, game {game}, seat {seat}"
