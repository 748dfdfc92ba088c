"""Turns and their events. Every move of every match passes through here, in both directions.

Most events recur (there are only so many ways to play a card), so their conversions are cached.
Repeated fields are sliced before they are read, which is twice as quick as iterating over them.
"""

from collections.abc import Sequence
from functools import lru_cache

from arena.match import FaultKind, TimedGame
from arena.rules import Card, Event, EventKind, Move, MoveKind, Suit
from arena.v1 import game_pb2, play_pb2

_CACHED = 8192
_BID = MoveKind.BID


def add_turn(
    frame: play_pb2.PlayResponse,
    timed: TimedGame,
    *,
    turn: int,
    table: int,
    from_start: bool,
    used: float = 0.0,
) -> int:
    """Add the turn of the seat to move, which has `used` some time. Returns how many events."""
    seat, game = timed.seat, timed.game
    events = timed.news(seat, from_start=from_start)
    # Built like this, a turn costs a third of what it does from arguments to `add`.
    message = frame.turns.add()
    message.MergeFromString(b"".join(map(_encoded_event, events)))
    if game.legal[-1].kind is _BID:
        message.MergeFrom(_bidding(game.legal))
    else:
        message.legal.extend(game.legal)
    message.hand.extend(game.hand(seat))
    message.id = turn
    message.table = table
    message.game = timed.number
    message.seat = seat
    message.from_start = from_start
    message.time_left = timed.time_left(seat) - used
    message.time_charged = timed.charged[seat]
    return len(events)


def game_end(timed: TimedGame, seat: int, *, table: int, from_start: bool) -> play_pb2.GameEnd:
    return play_pb2.GameEnd(
        table=table,
        game=timed.number,
        seat=seat,
        events=map(_event_to_wire, timed.news(seat, from_start=from_start)),
        from_start=from_start,
        places=timed.game.places,
        scores=timed.game.scores,
        forfeit=timed.forfeit,
    )


def events_from_wire(messages: Sequence[game_pb2.Event]) -> list[Event]:
    """Events of a kind that this release does not know are left out."""
    return list(filter(None, map(_read_event, map(_encode, messages[:]))))


def hand_from_wire(turn: play_pb2.Turn) -> tuple[Card, ...]:
    return tuple(map(_card, turn.hand[:]))


def legal_from_wire(turn: play_pb2.Turn) -> tuple[Move, ...]:
    legal = tuple(map(_move, turn.legal[:]))
    for bids in turn.bids[:]:
        legal += _bids(bids.low, bids.high, bids.step)
    return legal


def fault_kind_to_wire(kind: FaultKind) -> "game_pb2.FaultKind.ValueType":
    return game_pb2.FaultKind.Value(f"FAULT_KIND_{kind.name}")


_encode = game_pb2.Event.SerializeToString
_card = lru_cache(_CACHED)(Card)
_move = lru_cache(_CACHED)(Move)


def _event_to_wire(event: Event) -> game_pb2.Event:
    return game_pb2.Event(**event._asdict())


@lru_cache(_CACHED)
def _encoded_event(event: Event) -> bytes:
    """As a turn that holds nothing else."""
    return play_pb2.Turn(events=[_event_to_wire(event)]).SerializeToString()


@lru_cache(1024)
def _bidding(legal: tuple[Move, ...]) -> play_pb2.Turn:
    bids = [move.points for move in legal if move.kind is _BID]
    return play_pb2.Turn(legal=legal[: -len(bids)], bids=_ranges(bids))


@lru_cache(_CACHED)
def _read_event(data: bytes) -> Event | None:
    message = game_pb2.Event.FromString(data)
    try:
        kind = EventKind(message.kind)
    except ValueError:
        return None
    return Event(
        kind,
        message.seat,
        tuple(map(_card, message.cards)),
        message.points,
        Suit(message.suit) if message.suit else None,
        message.meld,
        message.number,
        tuple(message.scores),
        tuple(message.seen_by),
    )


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
def _bids(low: int, high: int, step: int) -> tuple[Move, ...]:
    return tuple(map(Move.bid, range(low, high + 1, step)))
