"""One deal: the state that its stages share, and what a stage is."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import lru_cache
from operator import itemgetter
from typing import Self, TypeVar

from arena.rules.cards import Card, Suit
from arena.rules.events import Event, EventKind
from arena.rules.hands import cards_in, hand_of
from arena.rules.moves import Move
from arena.rules.ruleset import Ruleset

_T = TypeVar("_T")


class Ending(Enum):
    """How a deal ends before its last trick."""

    THROWN_IN = auto()
    """Everybody passed."""
    GIVEN_UP = auto()
    """The bidders forfeited or conceded."""
    CLAIMED = auto()


class Deal:
    """The cards and the points of one deal. Hands are by seat, and points by side."""

    trump: Suit
    """Not set until trump is named or turned."""

    def __init__(
        self,
        rules: Ruleset,
        pack: Sequence[Card],
        dealer: int,
        scores: tuple[int, ...],
        events: list[Event],
    ) -> None:
        self.rules = rules
        self.pack = tuple(pack)
        self.dealer = dealer
        self.scores = scores
        """The totals before this deal."""
        self.events = events
        """The whole game's list."""

        self.order = (*range(dealer + 1, rules.seats), *range(dealer + 1))
        """The seats from the dealer's left round to the dealer."""
        self.leader = self.order[0]
        self.talon: tuple[Card, ...] = ()
        """From the top down to the turned card."""
        self.bidder: int | None = None
        self.contract = 0
        self.ending: Ending | None = None
        self.claimant: int | None = None
        self.dealers_dix_is_spent = False
        """Whether the dealer holds a dix that has scored already."""

        self.turned_dix = [0] * rules.sides
        self.meld = [0] * rules.sides
        self.taken = [0] * rules.sides
        self.tricks = [0] * rules.sides

        shares = _shares(rules.seats, rules.packets)
        self.hands = [hand_of(shares[seat - self.leader](pack)) for seat in range(rules.seats)]
        for seat in self.order:
            events.append(Event(EventKind.HAND, seat, cards_in(self.hands[seat]), seen_by=(seat,)))

    def points(self, side: int) -> int:
        """All that a side has made so far, whether or not it will count."""
        return self.turned_dix[side] + self.meld[side] + self.taken[side]

    def copy(self, events: list[Event]) -> Self:
        twin = shallow_copy(self)
        twin.events = events
        twin.hands = [hand.copy() for hand in self.hands]
        twin.turned_dix, twin.meld = self.turned_dix.copy(), self.meld.copy()
        twin.taken, twin.tricks = self.taken.copy(), self.tricks.copy()
        return twin


def receivers(rules: Ruleset, dealer: int) -> list[int]:
    """The seat that is dealt each card, from the top of the pack."""
    return [(dealer + 1 + player) % rules.seats for player in _players(rules.seats, rules.packets)]


def _players(seats: int, packets: tuple[int, ...]) -> list[int]:
    return [player for size in packets for player in range(seats) for _ in range(size)]


@lru_cache(maxsize=64)
def _shares(
    seats: int, packets: tuple[int, ...]
) -> tuple[Callable[[Sequence[Card]], Sequence[Card]], ...]:
    """For each player from the dealer's left, what picks that player's cards out of a pack."""
    players = _players(seats, packets)
    return tuple(
        itemgetter(*(place for place, each in enumerate(players) if each == player))
        for player in range(seats)
    )


class Stage:
    """A part of a deal. It begins when it is made, and is over when it has no legal moves.

    Whatever a stage keeps beside its deal is immutable, so that a shallow copy is a whole one.
    """

    seat: int
    legal: tuple[Move, ...]

    def __init__(self, deal: Deal) -> None:
        self.deal = deal
        self.seat = deal.leader
        self.legal = ()

    def apply(self, move: Move) -> None:
        """Make one of the legal moves."""
        raise NotImplementedError

    def objection(self, move: Move) -> str:
        """Why a move is not legal, to follow the seat's name. It names no other seat's cards."""
        return f"answered {move!r} but must choose {either([repr(m) for m in self.legal])}"

    def copy(self, deal: Deal) -> Self:
        twin = shallow_copy(self)
        twin.deal = deal
        return twin


def shallow_copy(original: _T) -> _T:
    """As `copy.copy`, which is too slow for a search that copies a game for every try."""
    twin = object.__new__(type(original))
    twin.__dict__ = original.__dict__.copy()
    return twin


def either(choices: Sequence[object]) -> str:
    """`A, B or C`."""
    *some, last = map(str, choices)
    return f"{', '.join(some)} or {last}" if some else last
