"""Tricks: which cards may be played, and which one wins."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from arena.errors import InvalidInput
from arena.rules.cards import CARDS, Card, Suit
from arena.rules.deal import Deal, Stage, either
from arena.rules.events import Event, EventKind, recurring
from arena.rules.hands import SUITS, Hand, cards_in, hand_of, plays_in
from arena.rules.moves import Move, MoveKind
from arena.rules.ruleset import Heading, Ruleset

_TRICK = EventKind.TRICK
_PLAYED = [[Event(EventKind.PLAY, seat, (card,)) for card in CARDS] for seat in range(4)]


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


def legal_plays(
    rules: Ruleset, hand: Iterable[Card], trick: Sequence[Card], trump: Suit
) -> tuple[Card, ...]:
    """The cards that may be played to a trick, each once and arranged, when no talon is left."""
    held = hand_of(set(hand))
    if not trick:
        return cards_in(held)
    best = trick[trick_winner(trick, trump)]
    plays = _following(held, trick[0].suit_number, best, SUITS.index(trump), rules.heading)
    return tuple(move.card for move in plays if move.card)


def _following(hand: Hand, led: int, best: Card, trump: int, heading: Heading) -> tuple[Move, ...]:
    """Follow suit, else trump, else play anything; and take the lead if `heading` says so.

    The suits are given by their numbers.
    """
    suit = led if hand[led].plays else trump
    holding = hand[suit]
    if suit == best.suit_number and heading != "never" and (heading == "always" or led == trump):
        return holding.above[best.rank] or holding.plays or plays_in(hand)
    return holding.plays or plays_in(hand)


@lru_cache(maxsize=16384)
def ruled_out(card: Card, led: Suit, best: Card, trump: Suit, heading: Heading) -> tuple[Card, ...]:
    """The cards that a player who follows with `card` cannot hold: any would have forbidden it."""
    duty = (SUITS.index(led), best, SUITS.index(trump), heading)
    return tuple(
        other
        for other in CARDS
        if other.suit in (led, trump)
        and Move.play(card) not in _following(hand_of((card, other)), *duty)
    )


_BEATS = [[[beats(card, best, trump) for card in CARDS] for best in CARDS] for trump in SUITS]
"""By the numbers of trump, of the best card so far, and of the card that is played."""


class Tricks(Stage):
    """Tricks are played until the hands are empty. The winner of each leads to the next."""

    _led: int
    """The suit's number, as `_trump` is."""
    _best: Card
    _winner: int

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self._played = 0
        """How many cards the present trick has."""
        self._points = 0
        self._card_points = deal.rules.card_points
        self._trump = SUITS.index(deal.trump)
        self.legal = plays_in(deal.hands[self.seat])

    def apply(self, move: Move) -> None:
        deal, seat, card = self.deal, self.seat, move.card
        assert card is not None
        rules, hand, suit, number = deal.rules, deal.hands[seat], card.suit_number, card.number
        hand[suit] = hand[suit].without[number]
        deal.events.append(_PLAYED[seat][number])
        if not self._played:
            self._led, self._best, self._winner = suit, card, seat
        elif _BEATS[self._trump][self._best.number][number]:
            self._best, self._winner = card, seat
        self._points += self._card_points[number]
        self._played += 1

        if self._played == rules.seats:
            self._take_trick()
        else:
            self.seat = seat = (seat + 1) % rules.seats
            self.legal = _following(
                deal.hands[seat], self._led, self._best, self._trump, rules.heading
            )

    def _take_trick(self) -> None:
        deal, winner, points = self.deal, self._winner, self._points
        self.seat = winner
        self.legal = plays_in(deal.hands[winner])
        self._played = self._points = 0
        if not self.legal:
            points += deal.rules.card_values.last_trick
        side = deal.rules.side_of(winner)
        deal.taken[side] += points
        deal.tricks[side] += 1
        deal.events.append(recurring(_TRICK, winner, (), points))

    def objection(self, move: Move) -> str:
        hand, card = self.deal.hands[self.seat], move.card
        cards = either([each.card for each in self.legal if each.card])
        if move.kind is not MoveKind.PLAY or card is None:
            return f"answered {move!r} but must play a card: {cards}"
        if card not in cards_in(hand):
            return f"played {card} but does not hold it"
        if hand[self._led].cards and card.suit_number != self._led:
            return f"played {card} but must follow {SUITS[self._led].name.lower()}: {cards}"
        if card.suit_number not in (self._led, self._trump):
            return f"played {card} but must play a trump: {cards}"
        return f"played {card} but must beat {self._best}: {cards}"
