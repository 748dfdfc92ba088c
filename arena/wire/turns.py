"""Turns. Every move of every match passes through here, in both directions."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from msgspec import Struct

from arena import games
from arena.games.engine import SpecEngine
from arena.games.rules import Score
from arena.match import Fault, FaultKind, TimedGame
from arena.rules import Event, Game, View
from arena.v1 import game_pb2, matches_pb2, play_pb2
from arena.wire.events import SEPARATOR, events_to_wire
from arena.wire.legal import BIDS, join_legal, legal_to_text, split_legal


class Turn(Struct, gc=False):
    """As the message, but of plain values, which cost far less to make and to read.

    Its fields are in the order of `TurnColumns`.
    """

    game: int
    seat: int
    events: str
    hand: str
    legal: str
    """With `SEPARATOR` between the moves. In Pinochle, as `legal_to_text` writes it."""
    time_left: float
    time_charged: float
    id: int = 0
    table: int = 0
    from_start: bool = False
    view: str | None = None
    """In any other game, which has no hand."""

    @classmethod
    def next_in(cls, timed: TimedGame, id: int = 0, table: int = 0) -> Self:
        game: Any = timed.game
        seat, view = game.seat, None
        if type(game) is Game:
            hand, legal = game.hand_text(seat), legal_to_text(game.legal)
        else:
            hand, legal, view = "", SEPARATOR.join(game.legal), game.known_view(seat)
        state = timed.seats[seat]
        from_start, events = not state.told, events_to_wire(timed.news(seat))
        left, charged = state.time_left, state.charged
        return cls(
            timed.number, seat, events, hand, legal, left, charged, id, table, from_start, view
        )

    @classmethod
    def of_view(cls, view: View | games.GameView, game: int) -> Self:
        if isinstance(view, View):
            hand, legal, text = " ".join(view.hand), legal_to_text(view.legal), None
        else:
            hand, legal, text = "", SEPARATOR.join(view.legal), view.text
        events, times = events_to_wire(view.news), (view.time_left, view.time_charged)
        return cls(game, view.seat, events, hand, legal, *times, view=text)

    @classmethod
    def from_wire(cls, turn: play_pb2.Turn) -> Self:
        legal = SEPARATOR.join(turn.legal[:])  # A repeated field is read quicker if it is sliced.
        if legal == "pass":
            legal = join_legal([legal], [(each.low, each.high, each.step) for each in turn.bids])
        told = turn.game, turn.seat, turn.events, turn.hand, legal
        times = turn.time_left, turn.time_charged
        view = turn.view if turn.HasField("view") else None
        return cls(*told, *times, turn.id, turn.table, turn.from_start, view)

    def to_wire(self, message: play_pb2.Turn | None = None) -> play_pb2.Turn:
        """Fills in the `message`, or else a new one. That is quicker than passing it the fields."""
        message = play_pb2.Turn() if message is None else message
        message.id, message.table, message.from_start = self.id, self.table, self.from_start
        message.game, message.seat, message.events = self.game, self.seat, self.events
        message.time_left, message.time_charged = self.time_left, self.time_charged
        moves = self.legal.split(SEPARATOR)
        if self.view is not None:
            message.view = self.view
        else:
            message.hand = self.hand
            if BIDS in self.legal:
                moves, ranges = split_legal(self.legal)
                for low, high, step in ranges:
                    message.bids.add(low=low, high=high, step=step)
        message.legal.extend(moves)
        return message

    @property
    def is_forced(self) -> bool:
        """Whether `legal` is one move."""
        return SEPARATOR not in self.legal


class Answer(NamedTuple):
    move: str = ""
    error: str = ""
    time_taken: float = 0.0


def fault_to_wire(
    timed: TimedGame, fault: Fault, *, table: int = 0, turn: int = 0
) -> play_pb2.Fault:
    return play_pb2.Fault(
        table=table,
        game=timed.number,
        seat=fault.seat,
        turn=turn,
        kind=fault_kind_to_wire(fault.kind),
        reason=fault.reason,
        time_charged=fault.charged_ms / 1000,
        count=timed.faults[timed.lineup[fault.seat]],
    )


def game_end(timed: TimedGame, seat: int, *, table: int = 0) -> play_pb2.GameEnd:
    game, from_start = timed.game, not timed.seats[seat].told
    return play_pb2.GameEnd(
        table=table,
        game=timed.number,
        seat=seat,
        events=events_to_wire(timed.news(seat)),
        from_start=from_start,
        places=game.places,
        forfeit=timed.forfeit,
        view=game.known_view(seat) if isinstance(game, SpecEngine) else None,
        **scores_to_wire(game.scores),
    )


def game_end_of(
    news: Iterable[Event | games.Event],
    places: Iterable[int],
    scores: Sequence[Score],
    forfeit: str,
    view: str | None = None,
) -> play_pb2.GameEnd:
    """From what a `Bot` is told."""
    events, told = events_to_wire(news), scores_to_wire(scores)
    return play_pb2.GameEnd(events=events, places=places, forfeit=forfeit, view=view, **told)


def scores_to_wire(scores: Sequence[Score]) -> dict[str, Any]:
    """The fields of a `GameEnd` or a `MatchGame`."""
    whole = tuple(map(round, scores))
    return {"scores": whole, "exact_scores": () if whole == tuple(scores) else scores}


def scores_from_wire(message: play_pb2.GameEnd | matches_pb2.MatchGame) -> tuple[Score, ...]:
    return tuple(message.exact_scores or message.scores)


def fault_kind_to_wire(kind: FaultKind) -> "game_pb2.FaultKind.ValueType":
    return game_pb2.FaultKind.Value(f"FAULT_KIND_{kind.name}")
