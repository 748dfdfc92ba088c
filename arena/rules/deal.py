"""One deal: its cards as they are dealt, and the state that its stages share."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import lru_cache
from operator import itemgetter
from typing import Self, TypeVar

from arena.rules.cards import Card, Suit
from arena.rules.events import Event, EventKind
from arena.rules.hands import cards_in, hand_of
from arena.rules.ruleset import Ruleset

_T = TypeVar("_T")
_Share = Callable[[Sequence[Card]], Sequence[Card]]
_HAND = EventKind.HAND
_ALONE = [(seat,) for seat in range(4)]


class EarlyEnd(Enum):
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

        self.order, shares = _dealing(rules, dealer)
        """The seats from the dealer's left round to the dealer."""
        self.leader = self.order[0]
        self.talon: tuple[Card, ...] = ()
        """From the top down to the turned card."""
        self.bidder: int | None = None
        self.contract = 0
        self.ending: EarlyEnd | None = None
        self.claimant: int | None = None
        self.dealers_dix_is_spent = False
        """Whether the dealer holds a dix that has scored already."""

        self.turned_dix = [0] * rules.sides
        self.meld = [0] * rules.sides
        self.taken = [0] * rules.sides
        self.tricks = [0] * rules.sides

        self.hands = [hand_of(share(pack)) for share in shares]
        for seat in self.order:
            events.append(Event(_HAND, seat, cards_in(self.hands[seat]), seen_by=_ALONE[seat]))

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
    order = _order(rules, dealer)
    return [seat for size in rules.packets for seat in order for _ in range(size)]


def _order(rules: Ruleset, dealer: int) -> tuple[int, ...]:
    return (*range(dealer + 1, rules.seats), *range(dealer + 1))


@lru_cache(maxsize=256)
def _dealing(rules: Ruleset, dealer: int) -> tuple[tuple[int, ...], tuple[_Share, ...]]:
    """The order of the seats; and by seat, what picks its cards out of a pack."""
    seats = receivers(rules, dealer)
    return _order(rules, dealer), tuple(
        itemgetter(*(place for place, receiver in enumerate(seats) if receiver == seat))
        for seat in range(rules.seats)
    )


def shallow_copy(original: _T) -> _T:
    """As `copy.copy`, which is too slow for a search that copies a game for every try."""
    twin = object.__new__(type(original))
    twin.__dict__ = original.__dict__.copy()
    return twin
