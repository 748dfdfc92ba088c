"""Pinochle's legal moves as one text, with the bids as ranges: `pass, bids 250 4000 10`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from arena.memo import memo
from arena.rules import Move, MoveKind
from arena.rules.moves import read_move
from arena.wire.events import SEPARATOR

BIDS = f"{SEPARATOR}bids "
"""Comes before each range: its least bid, its greatest, and the step between two."""

_BID = MoveKind.BID


def legal_to_text(legal: tuple[Move, ...]) -> str:
    return _with_ranges(legal) if legal[-1].kind is _BID else SEPARATOR.join(legal)


@memo
def legal_from_text(text: str) -> tuple[Move, ...]:
    return _with_bids(text) if BIDS in text else tuple(map(read_move, text.split(SEPARATOR)))


def join_legal(moves: Iterable[str], ranges: Iterable[Iterable[int]]) -> str:
    return BIDS.join([SEPARATOR.join(moves), *(" ".join(map(str, each)) for each in ranges)])


def split_legal(text: str) -> tuple[list[str], list[tuple[int, ...]]]:
    """The moves but for the bids, and the ranges."""
    moves, *ranges = text.split(BIDS)
    return moves.split(SEPARATOR), [tuple(map(int, each.split())) for each in ranges]


@lru_cache(1024)
def _with_ranges(legal: tuple[Move, ...]) -> str:
    bids = [move.points for move in legal if move.kind is _BID]
    return join_legal(legal[: -len(bids)], _ranges(bids))


@lru_cache(1024)  # These are long, and must outlast the many others that `memo` forgets.
def _with_bids(text: str) -> tuple[Move, ...]:
    moves, ranges = split_legal(text)
    bids = (bid for low, high, step in ranges for bid in range(low, high + 1, step))
    return (*map(read_move, moves), *map(Move.bid, bids))


def _ranges(bids: list[int]) -> Iterator[tuple[int, int, int]]:
    low, high, step = bids[0], bids[0], 1
    for bid in bids[1:]:
        if low == high:
            step = bid - low
        if bid != high + step:
            yield low, high, step
            low, step = bid, 1
        high = bid
    yield low, high, step
