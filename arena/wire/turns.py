"""Turns. Every move of every match passes through here, in both directions."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self, cast

from arena import games
from arena.games.engine import SpecEngine
from arena.games.rules import Score
from arena.match import Fault, FaultKind, TimedGame
from arena.rules import Event, Game, Move, MoveKind, View
from arena.rules.moves import read_move
from arena.v1 import game_pb2, matches_pb2, play_pb2
from arena.wire.events import events_to_wire

_BID = MoveKind.BID


class Turn(NamedTuple):
    """As plain values, for a seat that is played here: a message would cost a tenth of a game."""

    game: int
    seat: int
    events: str
    """Since the seat's last turn."""
    hand: str
    legal: tuple[str, ...]
    """In Pinochle, each is a `Move`."""
    time_left: float
    time_charged: float
    view: str | None = None
    """In any other game, which has no hand."""

    @classmethod
    def next_in(cls, timed: TimedGame, *, from_start: bool = False) -> Self:
        game: Any = timed.game
        seat = timed.seat
        events = events_to_wire(timed.news(seat, from_start=from_start))
        left, charged = timed.time_left(seat), timed.charged[seat]
        if isinstance(game, SpecEngine):
            view = game.known_view(seat)
            return cls(timed.number, seat, events, "", game.legal, left, charged, view)
        return cls(timed.number, seat, events, game.hand_text(seat), game.legal, left, charged)

    @classmethod
    def of_view(cls, view: View | games.GameView, game: int) -> Self:
        hand, text = (" ".join(view.hand), None) if isinstance(view, View) else ("", view.text)
        told = events_to_wire(view.news), hand, view.legal
        return cls(game, view.seat, *told, view.time_left, view.time_charged, text)

    @classmethod
    def from_wire(cls, turn: play_pb2.Turn) -> Self:
        view = turn.view if turn.HasField("view") else None
        legal = legal_from_wire(turn) if view is None else tuple(turn.legal)
        told = turn.events, turn.hand, legal
        return cls(turn.game, turn.seat, *told, turn.time_left, turn.time_charged, view)

    def to_wire(self) -> play_pb2.Turn:
        if self.view is not None:
            return play_pb2.Turn(**self._asdict())
        turn = play_pb2.Turn(**self._replace(legal=())._asdict())
        turn.MergeFrom(legal_to_wire(cast(tuple[Move, ...], self.legal)))
        return turn


class Answer(NamedTuple):
    move: str = ""
    error: str = ""
    time_taken: float = 0.0


def add_turn(
    frame: play_pb2.PlayResponse,
    timed: TimedGame,
    turn: int,
    table: int,
    from_start: bool,
    used: float = 0.0,
) -> int:
    """Add the turn of the seat to move, which has `used` some time. Returns its texts' length."""
    game: Any = timed.game
    seat, legal = game.seat, game.legal
    # Setting the fields is quicker than passing them to `add`.
    message = frame.turns.add()
    if from_start:
        message.from_start = True
    message.events = events = events_to_wire(timed.news(seat, from_start=from_start))
    message.id = turn
    message.table = table
    message.game = timed.number
    message.seat = seat
    message.time_left = timed.time_left(seat) - used
    message.time_charged = timed.charged[seat]
    if type(game) is not Game:
        message.legal.extend(legal)
        message.view = game.known_view(seat)
        return message.ByteSize()
    if legal[-1].kind is _BID:
        message.MergeFromString(_bidding(legal))
    else:
        message.legal.extend(legal)
    message.hand = game.hand_text(seat)
    return len(events)


def legal_to_wire(legal: tuple[Move, ...]) -> play_pb2.Turn:
    """A turn that holds only the moves, with any bids as ranges."""
    if legal[-1].kind is _BID:
        return play_pb2.Turn.FromString(_bidding(legal))
    return play_pb2.Turn(legal=legal)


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


def game_end(
    timed: TimedGame, seat: int, *, table: int = 0, from_start: bool = False
) -> play_pb2.GameEnd:
    game = timed.game
    return play_pb2.GameEnd(
        table=table,
        game=timed.number,
        seat=seat,
        events=events_to_wire(timed.news(seat, from_start=from_start)),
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


def legal_from_wire(turn: play_pb2.Turn) -> tuple[Move, ...]:
    # A repeated field is read twice as quickly if it is sliced first.
    legal = tuple(map(read_move, turn.legal[:]))
    if legal and legal[0] is Move.PASS:
        return _with_bids(tuple([(bids.low, bids.high, bids.step) for bids in turn.bids[:]]))
    return legal


def fault_kind_to_wire(kind: FaultKind) -> "game_pb2.FaultKind.ValueType":
    return game_pb2.FaultKind.Value(f"FAULT_KIND_{kind.name}")


@lru_cache(1024)
def _bidding(legal: tuple[Move, ...]) -> bytes:
    bids = [move.points for move in legal if move.kind is _BID]
    return play_pb2.Turn(legal=legal[: -len(bids)], bids=_ranges(bids)).SerializeToString()


def _ranges(bids: list[int]) -> list[play_pb2.BidRange]:
    ranges: list[play_pb2.BidRange] = []
    for bid in bids:
        if ranges and ranges[-1].low == ranges[-1].high:
            ranges[-1].step = bid - ranges[-1].low
        if ranges and bid == ranges[-1].high + ranges[-1].step:
            ranges[-1].high = bid
        else:
            ranges.append(play_pb2.BidRange(low=bid, high=bid, step=1))
    return ranges


@lru_cache(1024)
def _with_bids(ranges: tuple[tuple[int, int, int], ...]) -> tuple[Move, ...]:
    bids = (bid for low, high, step in ranges for bid in range(low, high + 1, step))
    return (Move.PASS, *map(Move.bid, bids))
