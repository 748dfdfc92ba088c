"""A hand, kept by suit, so that a turn is a few look-ups."""

from collections.abc import Callable, Iterable
from functools import cache

from arena.rules.cards import Card, Rank, Suit, arranged
from arena.rules.moves import Move

SUITS = SPADES, HEARTS, DIAMONDS, CLUBS = tuple(Suit)


class Holding:
    """The cards that a hand has in one suit. There is one of these for each such set of cards."""

    __slots__ = ("above", "cards", "counts", "plays", "without")

    def __init__(self, cards: tuple[Card, ...]) -> None:
        distinct = dict.fromkeys(cards)
        ranks = [card.rank for card in cards]
        self.cards = cards
        self.counts = tuple(ranks.count(rank) for rank in reversed(Rank))
        """How many it has of each rank, from the ace down."""
        self.plays = tuple(map(Move.play, distinct))
        self.above = tuple(
            self.plays[: sum(card.rank > rank for card in distinct)] for rank in Rank
        )
        """For each rank, the plays that beat it."""
        self.without: dict[Card, Holding] = {
            card: _holding(cards[:place] + cards[place + 1 :]) for place, card in enumerate(cards)
        }

    def __reduce__(self) -> tuple[Callable[..., "Holding"], tuple[tuple[Card, ...]]]:
        return _holding, (self.cards,)


@cache  # Bounded by the packs: a suit of the double deck can be held in 3,125 ways.
def _holding(cards: tuple[Card, ...]) -> Holding:
    return Holding(cards)


Hand = dict[Suit, Holding]


def hand_of(cards: Iterable[Card]) -> Hand:
    by_suit: dict[Suit, list[Card]] = {suit: [] for suit in SUITS}
    for card in arranged(cards):
        by_suit[card.suit].append(card)
    return {suit: _holding(tuple(held)) for suit, held in by_suit.items()}


def cards_in(hand: Hand) -> tuple[Card, ...]:
    return hand[SPADES].cards + hand[HEARTS].cards + hand[DIAMONDS].cards + hand[CLUBS].cards


def plays_in(hand: Hand) -> tuple[Move, ...]:
    return hand[SPADES].plays + hand[HEARTS].plays + hand[DIAMONDS].plays + hand[CLUBS].plays


def counts_in(hand: Hand) -> tuple[int, ...]:
    """How many the hand has of each card in `CARDS`."""
    return hand[SPADES].counts + hand[HEARTS].counts + hand[DIAMONDS].counts + hand[CLUBS].counts


def add(hand: Hand, card: Card) -> None:
    hand[card.suit] = _holding(tuple(arranged((*hand[card.suit].cards, card))))


def remove(hand: Hand, card: Card) -> None:
    hand[card.suit] = hand[card.suit].without[card]
