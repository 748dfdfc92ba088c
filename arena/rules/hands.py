"""A hand, kept by suit, so that a turn is a few look-ups."""

from collections.abc import Callable, Iterable
from functools import cache

from arena.rules.cards import CARDS, Card, Rank, Suit
from arena.rules.moves import Move

SUITS = tuple(Suit)
ANY_RANK = len(Rank)
"""In place of a rank to beat, when there is none."""


class Holding:
    """The cards that a hand has in one suit. There is one of these for each such set of cards."""

    __slots__ = ("against", "cards", "counts", "minus", "plays", "plus", "suit", "text")

    def __init__(self, suit: Suit, counts: bytes) -> None:
        ranks = zip(reversed(Rank), counts, strict=True)
        held = {Card.of(rank, suit): count for rank, count in ranks if count}
        self.suit = suit
        self.counts = counts
        """How many it has of each rank, from the ace down."""
        self.cards = tuple(card for card, count in held.items() for _ in range(count))
        self.text = "".join(f" {card}" for card in self.cards)
        self.plays = tuple(map(Move.play, held))
        higher = [self.plays[: sum(card.rank > rank for card in held)] for rank in Rank]
        self.against = (*(plays or self.plays for plays in higher), self.plays)
        """For each rank, the plays that beat it, or all if none does; and all for `ANY_RANK`."""
        self.minus: dict[int, Holding] = {card.number: self.changed(card, -1) for card in held}
        """By the number of each of its cards, the holding with one fewer."""
        self.plus: list[Holding | None] = [None] * len(CARDS)
        """By number, the holding with one more. Each is filled in when that holding is made."""
        for number, smaller in self.minus.items():
            smaller.plus[number] = self

    def changed(self, card: Card, by: int) -> "Holding":
        counts = bytearray(self.counts)
        counts[Rank.ACE - card.rank] += by
        return _holding(self.suit, bytes(counts))

    def __reduce__(self) -> tuple[Callable[..., "Holding"], tuple[Suit, bytes]]:
        return _holding, (self.suit, self.counts)


@cache  # Bounded by the packs: a suit of the double deck can be held in 3,125 ways.
def _holding(suit: Suit, counts: bytes) -> Holding:
    return Holding(suit, counts)


Hand = list[Holding]
"""By `Card.suit_number`."""

_EMPTY = [_holding(suit, bytes(len(Rank))) for suit in SUITS]


def hand_of(cards: Iterable[Card]) -> Hand:
    hand = _EMPTY.copy()
    add(hand, *cards)
    return hand


def cards_in(hand: Hand) -> tuple[Card, ...]:
    spades, hearts, diamonds, clubs = hand
    return spades.cards + hearts.cards + diamonds.cards + clubs.cards


def text_of(hand: Hand) -> str:
    spades, hearts, diamonds, clubs = hand
    return f"{spades.text}{hearts.text}{diamonds.text}{clubs.text}"[1:]


def plays_in(hand: Hand) -> tuple[Move, ...]:
    spades, hearts, diamonds, clubs = hand
    return spades.plays + hearts.plays + diamonds.plays + clubs.plays


def counts_in(hand: Hand) -> bytes:
    """How many the hand has of each card in `CARDS`."""
    spades, hearts, diamonds, clubs = hand
    return spades.counts + hearts.counts + diamonds.counts + clubs.counts


def add(hand: Hand, *cards: Card) -> None:
    for card in cards:
        suit = card.suit_number
        hand[suit] = hand[suit].plus[card.number] or hand[suit].changed(card, +1)


def remove(hand: Hand, card: Card) -> None:
    hand[card.suit_number] = hand[card.suit_number].minus[card.number]
