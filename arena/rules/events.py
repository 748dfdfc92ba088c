"""What happens in a game, and who may see it. Views, turns and replays are all built from this."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from arena.rules.cards import Card, Suit


class EventKind(IntEnum):
    """A number that also equals its word: `kind == 12` and `kind == "play"` both hold.

    It can have only one hash, which is its number's, so a set or a dict of words does not find it.
    Its `==` is slow, so code on a move's path uses `is` or a set, and not `match` or `in` a tuple.
    """

    DEAL = 1
    """Deal `number` (from 1) begins: `seat` deals, at `scores`, and `points` is the target."""
    HAND = 2
    """`seat` is dealt `cards`. Private."""
    TURN_UP = 3
    """The dealer, `seat`, turns up `cards[0]`, and scores `points` if it is the dix."""
    BID = 4
    """`seat` bids `points`."""
    PASS = 5
    """`seat` leaves the auction."""
    CONTRACT = 6
    """`seat` wins the auction at `points`."""
    TRUMP = 7
    """`suit` is trump, named by `seat` or by the card that `seat` turned up."""
    GIVE = 8
    """`seat` passes `cards[0]` to its partner. Private to the two."""
    MELD = 9
    """`seat` shows `cards` as the `meld` of that name, for `points`. With a talon, the first
    `number` of the cards are newly laid face up; the others lay there already."""
    EXCHANGE = 10
    """`seat` gives the dix, `cards[0]`, for the turned card, `cards[1]`, and scores `points`."""
    DECLINE = 11
    """`seat` was asked to meld, exchange or concede, and did not."""
    PLAY = 12
    """`seat` plays `cards[0]`."""
    TRICK = 13
    """`seat` takes the trick, and `points` with it."""
    DRAW = 14
    """`seat` draws `cards[0]`. Private, but for the last two cards of the talon."""
    CLAIM = 15
    """`seat` claims the game, with `points`."""
    CONCEDE = 16
    """The bidder, `seat`, gives up the deal."""
    FORFEIT = 17
    """The bidder, `seat`, cannot make the contract, and the deal is not played."""
    SCORE = 18
    """The deal that `seat` dealt is over, and `scores` are the new totals."""

    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return _BY_WORD.get(other) is self
        return int.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        if isinstance(other, str):
            return _BY_WORD.get(other) is not self
        return int.__ne__(self, other)


# Exports write `turn_up`, and lines write `turn-up`.
_BY_WORD = {kind.name.lower(): kind for kind in EventKind} | {"turn-up": EventKind.TURN_UP}


class Event(NamedTuple):
    """One thing that happened. Its kind says which of the other fields have a meaning."""

    kind: EventKind
    seat: int
    cards: tuple[Card, ...] = ()
    points: int = 0
    suit: Suit | None = None
    meld: str = ""
    number: int = 0
    scores: tuple[int, ...] = ()
    """One for each side."""
    seen_by: tuple[int, ...] = ()
    """The only seats that may see it; empty if it is public."""


recurring = lru_cache(maxsize=8192)(Event)
"""As `Event`, for those that many deals share. It saves making them, and keeping many alike."""
