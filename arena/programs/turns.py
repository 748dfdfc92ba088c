"""A turn and its answer, as plain values. Messages would cost a tenth of a game's time."""

from typing import NamedTuple, Self

from arena.match import TimedGame
from arena.rules import Move, View
from arena.v1 import play_pb2
from arena.wire.events import events_to_wire
from arena.wire.turns import legal_from_wire, legal_to_wire


class Turn(NamedTuple):
    game: int
    seat: int
    events: str
    """Since the seat's last turn."""
    hand: str
    legal: tuple[Move, ...]
    time_left: float
    time_charged: float

    @classmethod
    def next_in(cls, timed: TimedGame, *, from_start: bool = False) -> Self:
        game, seat = timed.game, timed.seat
        events = events_to_wire(timed.news(seat, from_start=from_start))
        hand, left = game.hand_text(seat), timed.time_left(seat)
        return cls(timed.number, seat, events, hand, game.legal, left, timed.charged[seat])

    @classmethod
    def of_view(cls, view: View, game: int) -> Self:
        told = events_to_wire(view.news), " ".join(view.hand), view.legal
        return cls(game, view.seat, *told, view.time_left, view.time_charged)

    @classmethod
    def from_wire(cls, turn: play_pb2.Turn) -> Self:
        told = turn.events, turn.hand, legal_from_wire(turn)
        return cls(turn.game, turn.seat, *told, turn.time_left, turn.time_charged)

    def to_wire(self) -> play_pb2.Turn:
        turn = play_pb2.Turn(**self._replace(legal=())._asdict())
        turn.MergeFrom(legal_to_wire(self.legal))
        return turn


class Answer(NamedTuple):
    move: str = ""
    error: str = ""
    time_taken: float = 0.0
