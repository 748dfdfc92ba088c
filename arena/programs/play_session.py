"""The referee's side of play.proto for one program, at one table at a time."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from google.protobuf.message import Message

from arena.programs.seat import Session
from arena.v1 import play_pb2
from arena.wire.events import SEPARATOR
from arena.wire.play import greeting_to, match_end, offer_to, referees_frame
from arena.wire.turns import Answer, Turn


class PlaySession(Session):
    """It does no I/O of its own. The bot may come back on a new stream, as to any referee.

    Tables, turns and faults are numbered afresh, so that they tell nothing of a partner's that
    another program plays.
    """

    START = "connect to ARENA_URL and send a hello"
    TAKE_SEAT = "answer its offer with a Ready"

    def __init__(self, name: str, changed: Callable[[], None], address: str = "") -> None:
        self.address = address
        self._name, self._changed = name, changed
        self._send: Callable[[play_pb2.PlayResponse], None] = lambda frame: None
        self._hang_up: Callable[[], None] = lambda: None
        self._offers: list[play_pb2.Offer] = []
        self._events: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
        """By game and seat, what each turn has told it."""
        self._told: dict[tuple[int, int], int] = {}
        """How many of those the present stream has been sent."""
        self._faults: Counter[int] = Counter()
        self._turn: Turn | None = None
        self._due = 0.0
        self._table = self._turns = 0
        self._leaving = self._over = False

    def begin(
        self,
        hello: play_pb2.Hello,
        send: Callable[[play_pb2.PlayResponse], None],
        hang_up: Callable[[], None],
    ) -> None:
        """Go on with a new stream."""
        self.hello, self._send, self._hang_up = self.hello or hello, send, hang_up
        self._told.clear()
        tables = [offer.table for offer in self._offers]
        send(referees_frame(self._offers, greeting_to(self._name, self.address, tables)))
        if self._turn:
            self._send_turn(self._turn, self._due - time.monotonic())

    def hear(self, frame: play_pb2.PlayRequest) -> None:
        if self._offers and any(ready.table == self._table for ready in frame.readies):
            self.ready = True
        for answer in frame.answers:
            if self._turn and answer.turn == self._turns:
                self.answer, self._turn = Answer(answer.move, answer.error), None
        self._leaving |= frame.leaving
        self._hang_up_if_done()
        self._changed()

    def offend(self, offence: str) -> None:
        self.offence = self.offence or offence
        self._changed()

    def offer(self, offer: play_pb2.Offer) -> None:
        self._table, self.ready = self._table + 1, False
        self._offers = [offer_to(offer.you, offer, self._table)]
        self._faults.clear()
        self._tell(self._offers[0])

    def ask(self, turn: Turn) -> None:
        self._follow(turn)
        self._turns += 1
        if self.hello and self.hello.skip_forced and turn.is_forced:
            self.answer = Answer(turn.legal)
            return
        self._turn, self._due, self.answer = turn, time.monotonic() + turn.time_left, None
        self._send_turn(turn, turn.time_left)

    def stop_asking(self) -> None:
        self._turn = None

    def tell_fault(self, fault: play_pb2.Fault) -> None:
        self._faults[fault.game] += 1
        fault.table, fault.turn, fault.count = self._table, self._turns, self._faults[fault.game]
        self._tell(fault)

    def end_game(self, end: play_pb2.GameEnd) -> None:
        self._follow(end)
        self._tell(self._addressed(end))
        del self._events[end.game, end.seat], self._told[end.game, end.seat]

    def end_match(self, results: Sequence[int]) -> None:
        """Close the table, if one is open, with the games that the bot won, drew and lost."""
        if self._offers:
            end, self._offers = match_end(results), []
            end.table = self._table
            self._tell(end)

    def end(self, end: play_pb2.GameEnd) -> None:
        """For a program that plays this one seat and game alone."""
        self.end_game(end)
        self.end_match((0, 0, 0))
        self._over = True
        self._hang_up_if_done()

    def _follow(self, news: Turn | play_pb2.GameEnd) -> None:
        if news.events:
            self._events[news.game, news.seat].append(news.events)

    def _addressed(self, news: play_pb2.Turn | play_pb2.GameEnd) -> Message:
        """Make it fit for the present stream, which may have missed the start of the game."""
        events, told = self._events[news.game, news.seat], self._told.get((news.game, news.seat), 0)
        news.table, news.from_start = self._table, not told
        news.events = SEPARATOR.join(events[told:])
        self._told[news.game, news.seat] = len(events)
        return news

    def _send_turn(self, turn: Turn, time_left: float) -> None:
        message = turn.to_wire()
        message.id, message.time_left = self._turns, max(time_left, 0)
        self._tell(self._addressed(message))

    def _tell(self, message: Message) -> None:
        self._send(referees_frame([message]))

    def _hang_up_if_done(self) -> None:
        if self._over and self._leaving:
            self._hang_up()
