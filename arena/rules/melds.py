"""The melds: which cards make each, and the best that a hand can show."""

from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

from arena.rules.cards import Card, Rank, Suit, arranged, counted
from arena.rules.ruleset import MeldValues, Ruleset


class MeldClass(Enum):
    """A card may serve in several classes, but once in each."""

    RUN = "runs and marriages"
    AROUND = "arounds"
    PINOCHLE = "pinochles"
    DIX = "the dix"


MULTIPLES = ("", "double-", "triple-", "quadruple-")
_AROUNDS = {
    "aces-around": Rank.ACE,
    "kings-around": Rank.KING,
    "queens-around": Rank.QUEEN,
    "jacks-around": Rank.JACK,
}
_RUN = (Rank.ACE, Rank.TEN, Rank.KING, Rank.QUEEN, Rank.JACK)

MELD_CLASSES: dict[str, MeldClass] = {
    **{multiple + "run": MeldClass.RUN for multiple in MULTIPLES},
    **dict.fromkeys(("royal-marriage", "marriage", "spare-king", "spare-queen"), MeldClass.RUN),
    **{multiple + name: MeldClass.AROUND for name in _AROUNDS for multiple in MULTIPLES},
    **{multiple + "pinochle": MeldClass.PINOCHLE for multiple in MULTIPLES},
    "dix": MeldClass.DIX,
}
"""The name of every meld, with its class."""


class Meld(NamedTuple):
    name: str
    cards: tuple[Card, ...]
    points: int


class MeldScore(NamedTuple):
    """A hand's melds, and what they make together."""

    points: int
    melds: tuple[Meld, ...]


class _Pattern:
    """Cards that make a meld, with its single, its double and so on."""

    def __init__(self, name: str, cards: Sequence[Card], values: Sequence[int]) -> None:
        self.multiples = tuple(
            Meld(MULTIPLES[more] + name, tuple(arranged([*cards] * (more + 1))), points)
            for more, points in enumerate(values)
        )
        self.cards = tuple(cards)
        self.first, self.last = cards[0].number, cards[-1].number
        # With one card twice, since an itemgetter of one item gives no tuple.
        self._counts = itemgetter(self.first, *(card.number for card in cards))
        self.melds = cache(self._melds)

    def copies_in(self, held: Sequence[int]) -> int:
        copies: int = min(self._counts(held))
        return copies

    def _melds(self, copies: int) -> tuple[Meld, ...]:
        """What so many copies score as. A double replaces its singles."""
        biggest, rest = divmod(max(copies, 0), len(self.multiples))
        melds = self.multiples[-1:] * biggest + self.multiples[:rest][-1:]
        return tuple(meld for meld in melds if meld.points)


class MeldTable:
    """Every meld of one game, once trump is known."""

    def __init__(self, values: MeldValues, dix: Card, spare_cards: bool) -> None:
        trump = dix.suit
        self._king, self._queen = marriage(trump)
        self._spare_cards = spare_cards
        self._run = _Pattern("run", [Card.of(rank, trump) for rank in _RUN], values.run)
        self._royal = _Pattern("royal-marriage", marriage(trump), [values.royal_marriage])
        self._spare_king = _Pattern("spare-king", [self._king], [values.royal_marriage])
        self._spare_queen = _Pattern("spare-queen", [self._queen], [values.royal_marriage])
        self._others = (
            *(_Pattern("marriage", marriage(s), [values.marriage]) for s in Suit if s != trump),
            *(
                _Pattern(
                    name, [Card.of(rank, s) for s in Suit], getattr(values, name.replace("-", "_"))
                )
                for name, rank in _AROUNDS.items()
            ),
            _Pattern("pinochle", [Card("QS"), Card("JD")], values.pinochle),
            _Pattern("dix", [dix], [values.dix]),
        )
        self.melds = tuple(
            meld
            for pattern in (self._run, self._royal, *self._others)
            for meld in pattern.multiples
            if meld.points
        )
        """Those that can stand alone, as they must to be announced."""
        of_trump = (self._run, self._royal, self._spare_king, self._spare_queen)
        self.patterns = tuple(pattern.cards for pattern in (*of_trump, *self._others))
        """The sets of cards of which one more can change what a hand melds."""

    def best(self, held: Sequence[int]) -> list[Meld]:
        """The melds of a hand, given as how many it has of each card in `CARDS`."""
        melds: list[Meld] = []
        kings, queens = held[self._king.number], held[self._queen.number]
        if kings and queens:
            runs = self._run.copies_in(held)
            melds += self._run.melds(runs)
            kings, queens = kings - runs, queens - runs
            if self._spare_cards:
                # Each run can take one spare king and one spare queen.
                melds += self._spare_king.melds(min(kings, runs))
                melds += self._spare_queen.melds(min(queens, runs))
                kings, queens = kings - runs, queens - runs
            melds += self._royal.melds(min(kings, queens))
        for pattern in self._others:
            # Two cards rule out most hands, and quickly.
            if held[pattern.first] and held[pattern.last]:
                melds += pattern.melds(pattern.copies_in(held))
        return melds


@lru_cache(maxsize=256)
def meld_table(rules: Ruleset, trump: Suit) -> MeldTable:
    return MeldTable(rules.meld_values, rules.dix(trump), rules.run_extras == "cards")


def marriage(suit: Suit) -> tuple[Card, Card]:
    return Card.of(Rank.KING, suit), Card.of(Rank.QUEEN, suit)


def score_meld(rules: Ruleset, hand: Iterable[Card], trump: Suit) -> MeldScore:
    """The best meld that a hand of any size can show all at once."""
    melds = meld_table(rules, trump).best(counted(hand))
    return MeldScore(sum(meld.points for meld in melds), tuple(melds))
