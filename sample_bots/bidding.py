"""What a hand is worth to a bidder, in which suit, and how far to go with it."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from statistics import fmean
from typing import NamedTuple

from arena.rules import score_meld
from arena.sdk import Card, Rank, Ruleset, Suit, View
from sample_bots.constants import constant_of

TRICKS_A_WINNER = 0.7
"""What each trump or ace beyond a fair share adds to a side's tricks, as fitted to played deals."""

# These are parts of all the points in a deal's tricks, so that they hold at any card values.
# They were found by playing against `greedy`.
CAUTION = 0.2
"""Kept in hand when bidding, as a contract that fails costs far more than one that holds gains."""
STUCK_DEALER = 0.2
"""How much bolder to open if all passing would stick a partner, and shyer if an opponent."""
PASSED_CARD = 0.12
"""What each card from a partner adds to the bidder's meld and tricks."""
HOPELESS = 0.1
"""So far short of a contract, playing on would only give the defenders their tricks."""


class Constants:
    """Those that a bot can set for itself."""

    CAUTION: float = constant_of(globals())
    STUCK_DEALER: float = constant_of(globals())
    PASSED_CARD: float = constant_of(globals())
    HOPELESS: float = constant_of(globals())


USUAL = Constants()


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
    """A hand's worth in each suit that it may name, which may be none."""
    return tuple(
        Appraisal(suit, score_meld(rules, hand, suit).points, trick_points(rules, hand, suit))
        for suit in Suit
        if not rules.needs_marriage
        or (Card.of(Rank.KING, suit) in hand and Card.of(Rank.QUEEN, suit) in hand)
    )


def trick_points(rules: Ruleset, hand: Sequence[Card], trump: Suit) -> float:
    """What a bidder's side should take: an even share, and more for each extra trump and ace."""
    winners = sum((card.suit is trump) + (card.rank is Rank.ACE) for card in hand)
    trumps_and_aces = len(rules.pack) / len(Suit) + rules.copies * len(Suit)
    extra_tricks = TRICKS_A_WINNER * (winners - trumps_and_aces / rules.seats)
    return rules.deal_points * min(1, 1 / rules.sides + extra_tricks / rules.hand_size)


@lru_cache(maxsize=64)
def usual_meld(rules: Ruleset) -> float:
    """What an unseen hand melds on average, found by dealing some: house rules can change it."""
    rng = Random(0)
    hands = (rng.sample(rules.pack, rules.hand_size) for _ in range(100))
    return fmean(score_meld(rules, hand, suit).points for hand in hands for suit in Suit)


def limit(view: View, constants: Constants = USUAL) -> float:
    """The most that a hand can safely bid, with the usual help from a partner."""
    rules = view.rules
    suits = appraise(rules, view.hand)
    if not suits or only_partner_is_left(view):
        return 0
    best = max(suits, key=lambda suit: suit.points)
    meld = best.meld + (0 if view.partner is None else usual_meld(rules))
    if meld < rules.min_meld or best.tricks < rules.min_trick_points:
        return 0
    boldness = rules.pass_cards * constants.PASSED_CARD - constants.CAUTION
    if not view.bids and rules.all_pass == "stick":
        boldness += constants.STUCK_DEALER * (1 if view.dealer == view.partner else -1)
    return meld + best.tricks + boldness * rules.deal_points


def only_partner_is_left(view: View) -> bool:
    """Whether to bid now would only raise the price of the side's own contract."""
    return bool(view.bids) and view.passed.issuperset(view.opponents)


def is_hopeless(view: View, trump: Suit, constants: Constants = USUAL) -> bool:
    """Whether the contract is out of reach, now that the melds are shown."""
    rules = view.rules
    needed = max(view.contract - view.meld_points[view.side], rules.min_trick_points)
    return needed - trick_points(rules, view.hand, trump) > constants.HOPELESS * rules.deal_points
