"""A hand as one integer with three bits for each card, which makes "can they beat this?" one `&`.

Playing a card is a subtraction, and a hand is quick to use as a key.
"""

from collections.abc import Iterable

from arena.rules import CARDS
from arena.sdk import Card, Suit

ONE = {card: 1 << 3 * card.number for card in CARDS}
"""One copy of each card."""


def packed(hand: Iterable[Card]) -> int:
    return sum(map(ONE.__getitem__, hand))


def mask(cards: Iterable[Card]) -> int:
    """What picks every copy of these cards out of a hand."""
    return 7 * packed(cards)


def different(hand: int) -> list[Card]:
    """One of each card that is held, by suit and from the ace down."""
    return [card for card in CARDS if hand & 7 * ONE[card]]


SUIT = {suit: mask(card for card in CARDS if card.suit is suit) for suit in Suit}
