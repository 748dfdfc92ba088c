"""Cards, and how they are written."""

import re
from collections.abc import Iterable
from enum import IntEnum, StrEnum
from operator import attrgetter

from arena.errors import InvalidInput, quoted


class Suit(StrEnum):
    SPADES = "S"
    HEARTS = "H"
    DIAMONDS = "D"
    CLUBS = "C"


class Rank(IntEnum):
    """Greater is stronger: the ten ranks between the king and the ace."""

    SEVEN = 0
    EIGHT = 1
    NINE = 2
    JACK = 3
    QUEEN = 4
    KING = 5
    TEN = 6
    ACE = 7

    @property
    def letter(self) -> str:
        return "789JQKTA"[self]


class Card(str):
    """A card is its own notation, so `card == "QS"` and `"JD" in hand` hold as they read.

    Cards compare by rank, then by suit: `max(cards)` is one of the highest.
    """

    __slots__ = ("number", "rank", "suit", "suit_number")

    rank: Rank
    suit: Suit
    number: int
    """Its place in `CARDS`: by suit, and from the ace down."""
    suit_number: int
    """Its suit's place in `Suit`."""

    def __new__(cls, text: str) -> "Card":
        try:
            return _BY_TEXT[_plain(text)]
        except KeyError:
            raise InvalidInput(
                f"{quoted(text)} is not a card: write a rank (A T K Q J 9 8 7), "
                "then a suit (S H D C), as in QS"
            ) from None

    @staticmethod
    def of(rank: Rank, suit: Suit) -> "Card":
        return _BY_PARTS[rank, suit]

    def __reduce__(self) -> tuple[type["Card"], tuple[str]]:
        return Card, (str(self),)

    def __lt__(self, other: str) -> bool:
        return _STRENGTH[self] < _STRENGTH[other]

    def __le__(self, other: str) -> bool:
        return _STRENGTH[self] <= _STRENGTH[other]

    def __gt__(self, other: str) -> bool:
        return _STRENGTH[self] > _STRENGTH[other]

    def __ge__(self, other: str) -> bool:
        return _STRENGTH[self] >= _STRENGTH[other]


def _make_cards() -> Iterable[Card]:
    parts = [(rank, suit) for suit in Suit for rank in reversed(Rank)]
    for number, (rank, suit) in enumerate(parts):
        card = str.__new__(Card, rank.letter + suit)
        card.rank, card.suit, card.number = rank, suit, number
        card.suit_number = number // len(Rank)
        yield card


CARDS = tuple(_make_cards())
"""Every card that any game uses, once."""

_BY_TEXT = {str(card): card for card in CARDS}
_BY_PARTS = {(card.rank, card.suit): card for card in CARDS}
_STRENGTH = {str(card): (card.rank, -card.number) for card in CARDS}
_SYMBOLS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC", "\ufe0e\ufe0f")


def _plain(text: str) -> str:
    return text.strip().translate(_SYMBOLS).upper().replace("10", "T")


def cards(text: str) -> tuple[Card, ...]:
    """Read cards such as `"AS TS"` or `"10h, q♠"`, in the order given."""
    return tuple(Card(word) for word in re.split(r"[\s,]+", text) if word)


def suit(text: str) -> Suit:
    """Read a suit: its letter, its symbol or its name."""
    word = _plain(text)
    for each in Suit:
        if word in (each, each.name, each.name.removesuffix("S")):
            return each
    raise InvalidInput(f"{quoted(text)} is not a suit: write S, H, D or C")


def counted(hand: Iterable[Card]) -> list[int]:
    """How many there are of each card in `CARDS`."""
    counts = [0] * len(CARDS)
    for card in hand:
        counts[card.number] += 1
    return counts


def arranged(hand: Iterable[Card]) -> list[Card]:
    """Cards as a player holds them: by suit, and from the ace down."""
    return sorted(hand, key=attrgetter("number"))
