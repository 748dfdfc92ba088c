"""The moves of a game, in the order of their actions. Trained weights depend on this order.

House rules change none of it but the bids, which is why those come last, and why a game has some
moves that only house rules allow.
"""

from collections.abc import Iterator

from arena.rules import Card, Move, Ruleset, Suit
from arena.rules.melds import MULTIPLES

_MAY_DOUBLE = ("run", "aces-around", "kings-around", "queens-around", "jacks-around", "pinochle")


def cards_of(rules: Ruleset) -> tuple[Card, ...]:
    """The pack's cards, each once: by suit, and from the ace down."""
    return tuple(dict.fromkeys(rules.pack))


def melds_of(rules: Ruleset) -> tuple[Move, ...]:
    """The melds that can stand alone, each as the move that announces it."""
    multiples = MULTIPLES[: rules.copies]
    return (
        *(Move.announce(multiple + name) for name in _MAY_DOUBLE for multiple in multiples),
        Move.announce("royal-marriage"),
        *(Move.announce("marriage", suit) for suit in Suit),
        Move.announce("dix"),
    )


def moves_of(rules: Ruleset) -> Iterator[Move]:
    yield from map(Move.play, cards_of(rules))
    yield Move.DECLINE
    if rules.has_auction:
        yield Move.CONCEDE
        yield from map(Move.give, cards_of(rules))
        yield from map(Move.trump, Suit)
        yield Move.PASS
        yield from map(Move.bid, rules.bids)
    else:
        yield Move.EXCHANGE
        if rules.talon_size:
            yield Move.CLAIM
            yield from melds_of(rules)
