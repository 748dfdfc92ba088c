"""A hand, kept by suit, so that a turn is a few look-ups."""

from collections.abc import Callable, Iterable
from functools import cache

from arena.rules.cards import Card, Rank, Suit, counted
from arena.rules.moves import Move

SUITS = SPADES, HEARTS, DIAMONDS, CLUBS = tuple(Suit)


class Holding:
    """The cards that a hand has in one suit. There is one of these for each such set of cards."""

    __slots__ = ("above", "cards", "counts", "plays", "suit", "text", "without")

    def __init__(self, suit: Suit, counts: bytes) -> None:
        ranks = zip(reversed(Rank), counts, strict=True)
        held = {Card.of(rank, suit): count for rank, count in ranks if count}
        self.suit = suit
        self.counts = counts
        """How many it has of each rank, from the ace down."""
        self.cards = tuple(card for card, count in held.items() for _ in range(count))
        self.text = "".join(f" {card}" for card in self.cards)
        self.plays = tuple(map(Move.play, held))
        self.above = tuple(self.plays[: sum(card.rank > rank for card in held)] for rank in Rank)
        """For each rank, the plays that beat it."""
        self.without: dict[int, Holding] = {card.number: self.changed(card, -1) for card in held}
        """By the number of each of its cards."""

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


def hand_of(cards: Iterable[Card]) -> Hand:
    counts = bytes(counted(cards))
    return [
        _holding(SPADES, counts[:8]),
        _holding(HEARTS, counts[8:16]),
        _holding(DIAMONDS, counts[16:24]),
        _holding(CLUBS, counts[24:]),
    ]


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


def add(hand: Hand, card: Card) -> None:
    hand[card.suit_number] = hand[card.suit_number].changed(card, +1)


def remove(hand: Hand, card: Card) -> None:
    hand[card.suit_number] = hand[card.suit_number].without[card.number]
