"""A hand, kept by suit, so that a turn is a few look-ups."""

from collections.abc import Callable, Iterable
from functools import cache

from arena.rules.cards import Card, Rank, Suit, counted
from arena.rules.moves import Move

SUITS = SPADES, HEARTS, DIAMONDS, CLUBS = tuple(Suit)


class Holding:
    """The cards that a hand has in one suit. There is one of these for each such set of cards."""

    __slots__ = ("above", "cards", "counts", "plays", "suit", "without")

    def __init__(self, suit: Suit, counts: bytes) -> None:
        ranks = zip(reversed(Rank), counts, strict=True)
        held = {Card.of(rank, suit): count for rank, count in ranks if count}
        self.suit = suit
        self.counts = counts
        """How many it has of each rank, from the ace down."""
        self.cards = tuple(card for card, count in held.items() for _ in range(count))
        self.plays = tuple(map(Move.play, held))
        self.above = tuple(self.plays[: sum(card.rank > rank for card in held)] for rank in Rank)
        """For each rank, the plays that beat it."""
        self.without: dict[Card, Holding] = {card: self.changed(card, -1) for card in held}

    def changed(self, card: Card, by: int) -> "Holding":
        counts = bytearray(self.counts)
        counts[Rank.ACE - card.rank] += by
        return _holding(self.suit, bytes(counts))

    def __reduce__(self) -> tuple[Callable[..., "Holding"], tuple[Suit, bytes]]:
        return _holding, (self.suit, self.counts)


@cache  # Bounded by the packs: a suit of the double deck can be held in 3,125 ways.
def _holding(suit: Suit, counts: bytes) -> Holding:
    return Holding(suit, counts)


Hand = dict[Suit, Holding]


def hand_of(cards: Iterable[Card]) -> Hand:
    counts = bytes(counted(cards))
    return {
        SPADES: _holding(SPADES, counts[:8]),
        HEARTS: _holding(HEARTS, counts[8:16]),
        DIAMONDS: _holding(DIAMONDS, counts[16:24]),
        CLUBS: _holding(CLUBS, counts[24:]),
    }


def cards_in(hand: Hand) -> tuple[Card, ...]:
    return hand[SPADES].cards + hand[HEARTS].cards + hand[DIAMONDS].cards + hand[CLUBS].cards


def plays_in(hand: Hand) -> tuple[Move, ...]:
    return hand[SPADES].plays + hand[HEARTS].plays + hand[DIAMONDS].plays + hand[CLUBS].plays


def counts_in(hand: Hand) -> bytes:
    """How many the hand has of each card in `CARDS`."""
    return hand[SPADES].counts + hand[HEARTS].counts + hand[DIAMONDS].counts + hand[CLUBS].counts


def add(hand: Hand, card: Card) -> None:
    hand[card.suit] = hand[card.suit].changed(card, +1)


def remove(hand: Hand, card: Card) -> None:
    hand[card.suit] = hand[card.suit].without[card]
