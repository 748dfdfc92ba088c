"""Which card wins a trick, and which cards may be played to one."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from arena.errors import InvalidInput
from arena.rules.cards import CARDS, Card, Suit
from arena.rules.hands import ANY_RANK, SUITS, Hand, cards_in, hand_of, plays_in
from arena.rules.moves import Move
from arena.rules.ruleset import Heading, Ruleset


def beats(card: Card, best: Card, trump: Suit) -> bool:
    """Whether a card takes the lead from the best so far. Of two alike, the first stays ahead."""
    return card.rank > best.rank if card.suit == best.suit else card.suit == trump


def trick_winner(trick: Sequence[Card], trump: Suit) -> int:
    """The place, from 0, of the card that leads in a trick, finished or not."""
    if not trick:
        raise InvalidInput("a trick with no cards has no winner")
    winner = 0
    for place, card in enumerate(trick):
        if beats(card, trick[winner], trump):
            winner = place
    return winner


class Duty:
    """What a trick asks of its next player. There is one for each way that a trick can stand."""

    __slots__ = ("_led_to_beat", "_made_from", "_trump_to_beat", "after", "best", "led", "trump")

    def __init__(self, led: Suit, best: Card, trump: Suit, heading: Heading) -> None:
        self._made_from = (led, best, trump, heading)
        self.led, self.trump = SUITS.index(led), SUITS.index(trump)
        """As `Card.suit_number`."""
        self.best = best
        must_head = heading == "always" or (heading == "trump-lead" and led == trump)
        self._led_to_beat, self._trump_to_beat = (
            int(best.rank) if must_head and best.suit == suit else ANY_RANK for suit in (led, trump)
        )
        self.after = [
            _duty(led, card, trump, heading) if beats(card, best, trump) else None for card in CARDS
        ]
        """By number, the duty once that card has taken the lead; None if it does not take it."""

    def plays(self, hand: Hand) -> tuple[Move, ...]:
        """Follow suit, else trump, else play anything; and take the lead if `heading` says so."""
        return (
            hand[self.led].against[self._led_to_beat]
            or hand[self.trump].against[self._trump_to_beat]
            or plays_in(hand)
        )

    def __reduce__(self) -> tuple[Callable[..., "Duty"], tuple[Suit, Card, Suit, Heading]]:
        return _duty, self._made_from


@cache
def _duty(led: Suit, best: Card, trump: Suit, heading: Heading) -> Duty:
    return Duty(led, best, trump, heading)


@cache
def after_lead(trump: Suit, heading: Heading) -> Sequence[Duty]:
    """By number, the duty once that card has been led."""
    return [_duty(card.suit, card, trump, heading) for card in CARDS]


def legal_plays(
    rules: Ruleset, hand: Iterable[Card], trick: Sequence[Card], trump: Suit
) -> tuple[Card, ...]:
    """The cards that may be played to a trick, each once and arranged, when no talon is left."""
    held = hand_of(set(hand))
    if not trick:
        return cards_in(held)
    duty = _duty(trick[0].suit, trick[trick_winner(trick, trump)], trump, rules.heading)
    return tuple(move.card for move in duty.plays(held) if move.card)


@lru_cache(maxsize=16384)
def ruled_out(card: Card, led: Suit, best: Card, trump: Suit, heading: Heading) -> tuple[Card, ...]:
    """The cards that a player who follows with `card` cannot hold: any would have forbidden it."""
    duty = _duty(led, best, trump, heading)
    return tuple(
        other
        for other in CARDS
        if other.suit in (led, trump) and Move.play(card) not in duty.plays(hand_of((card, other)))
    )
