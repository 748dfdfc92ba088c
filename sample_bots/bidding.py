"""What a hand is worth to a bidder, and in which suit."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from statistics import fmean
from typing import NamedTuple

from arena.rules import score_meld
from arena.sdk import Card, Rank, Ruleset, Suit, View


class Appraisal(NamedTuple):
    """What a hand should make if `trump` is named."""

    trump: Suit
    meld: int
    tricks: float
    """The points that its side should take in tricks."""

    @property
    def points(self) -> float:
        return self.meld + self.tricks


@lru_cache(maxsize=1024)  # An auction asks about the same hand again and again.
def appraise(rules: Ruleset, hand: tuple[Card, ...]) -> tuple[Appraisal, ...]:
    """A hand's worth in each suit that it may name."""
    return tuple(
        Appraisal(suit, score_meld(rules, hand, suit).points, trick_points(rules, hand, suit))
        for suit in Suit
        if not rules.needs_marriage
        or (Card.of(Rank.KING, suit) in hand and Card.of(Rank.QUEEN, suit) in hand)
    )


LEAD, TRUMP, ACE = 0.04, 0.65, 0.7


def trick_points(rules: Ruleset, hand: Sequence[Card], trump: Suit) -> float:
    """What a bidder's side should take: an even share, and more for each extra trump and ace."""
    extra_trumps = sum(card.suit == trump for card in hand) - len(hand) / len(Suit)
    extra_aces = (
        sum(card.rank == Rank.ACE for card in hand) - rules.copies * len(Suit) / rules.seats
    )
    extra_tricks = TRUMP * extra_trumps + ACE * extra_aces
    return rules.deal_points * min(1, 1 / rules.sides + LEAD + extra_tricks / len(hand))


@lru_cache(maxsize=64)
def usual_meld(rules: Ruleset) -> float:
    """What an unseen hand melds on average, found by dealing some: house rules can change it."""
    rng = Random(0)
    hands = (rng.sample(rules.pack, rules.hand_size) for _ in range(100))
    return fmean(score_meld(rules, hand, suit).points for hand in hands for suit in Suit)


def only_partner_is_left(view: View) -> bool:
    """Whether to bid now would only raise the price of the side's own contract."""
    return bool(view.bids) and view.passed.issuperset(view.opponents)
