"""The tricks that two hands can make when each sees the other, the likeliest first."""

from functools import lru_cache
from typing import NamedTuple

from arena.rules import beats, legal_plays
from arena.sdk import Card, Ruleset, Suit
from sample_bots.bits import ONE, SUIT, different

# Leads are tried in this order. A winning trump will win later too, so it can wait.
_WINNER, _FORCING_LOSER, _LOSER, _LOSING_TRUMP, _WINNING_TRUMP = -60, -24, -20, -12, 0
_REMEMBERED = 4096


class Reply(NamedTuple):
    card: int
    """Packed."""
    wins: bool
    points: int
    """Those of the whole trick."""


class Lead(NamedTuple):
    order: int
    card: int
    """Packed."""
    replies: tuple[Reply, ...]


class OpenHands:
    """What happens to a lead depends on one suit of each hand, so it is worked out only once."""

    def __init__(self, rules: Ruleset, trump: Suit) -> None:
        self._rules, self._trump, self._trumps = rules, trump, SUIT[trump]
        self._leads_in_suit = lru_cache(_REMEMBERED)(self._leads)
        self.replies = lru_cache(_REMEMBERED)(self._replies)

    def leads(self, hand: int, other_hand: int) -> list[Lead]:
        leads: list[Lead] = []
        if_void = other_hand & self._trumps or other_hand
        for suit in SUIT.values():
            if cards := hand & suit:
                leads += self._leads_in_suit(cards, other_hand & suit or if_void)
        leads.sort()
        return leads

    def reply(self, led: Card, card: Card) -> Reply:
        points = self._rules.card_points
        wins = beats(card, led, self._trump)
        return Reply(ONE[card], wins, points[led.number] + points[card.number])

    def _leads(self, cards: int, answers: int) -> list[Lead]:
        leads = []
        for card in different(cards):
            replies, is_trump = self.replies(card, answers), card.suit is self._trump
            if not replies[0].wins:
                order = _WINNING_TRUMP if is_trump else _WINNER - card.rank
            elif is_trump:
                order = _LOSING_TRUMP + card.rank
            else:
                order = (_FORCING_LOSER if answers & self._trumps else _LOSER) + card.rank
            leads.append(Lead(order, ONE[card], replies))
        return leads

    def _replies(self, led: Card, hand: int) -> tuple[Reply, ...]:
        """The winners from the lowest up; then only the lowest loser of each suit."""
        cards = legal_plays(self._rules, different(hand), [led], self._trump)
        winners = sorted(card for card in cards if beats(card, led, self._trump))
        losers = {card.suit: card for card in cards if card not in winners}
        return tuple(self.reply(led, card) for card in winners + sorted(losers.values()))
