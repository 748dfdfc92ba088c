"""Melds: which to announce, and what it costs to part with a card that one needs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from arena.rules import meld_table, score_meld
from arena.sdk import Card, Meld, Move, Ruleset, Suit, View
from sample_bots.memory import Memory

RUN, ROYAL_MARRIAGE = Move.announce("run"), Move.announce("royal-marriage")
TURNS_TO_SPARE = 3
"""With no more turns left than this, a run is not put off: the next trick may never come."""


class Hope(NamedTuple):
    """A meld that is still to be announced."""

    meld: Meld
    chance: float
    """That of holding it in time; 1 if it is ready."""


def richest(view: View) -> Move:
    """The announcement that scores most at once."""
    assert view.trump
    points = {}
    if Move.EXCHANGE in view.legal:
        # First, to win the tie: it scores as the dix does, and brings a better trump too.
        points[Move.EXCHANGE] = view.rules.meld_values.dix
    for move in view.legal:
        for meld in meld_table(view.rules, view.trump).melds if move.meld else ():
            if meld.name == move.meld:
                points[move] = meld.points
    return max(points, key=points.__getitem__, default=Move.DECLINE)


def in_best_order(view: View) -> Move:
    """The announcement that should score most by the end of the deal."""
    legal = view.legal
    if view.rules.free_dix:
        for move in (Move.EXCHANGE, Move.announce("dix")):
            if move in legal:
                return move
    # A royal marriage may grow into a run, but a run's king and queen cannot be married later.
    if RUN in legal and ROYAL_MARRIAGE in legal and turns_left(view.talon_size) > TURNS_TO_SPARE:
        return ROYAL_MARRIAGE
    return richest(view)


def turns_left(talon_size: int) -> int:
    """How many tricks still earn an announcement, the present one included."""
    return talon_size // 2


def hopes(view: View, memory: Memory) -> list[Hope]:
    """The single melds that the hand has, or may yet draw, and has not announced."""
    held = set(view.hand)
    announced = [set(meld.cards) for meld in view.melds[view.seat]]
    found = []
    for meld, cards in _singles(view.rules, memory.trump):
        chance = 1.0
        for card in meld.cards:
            if chance and card not in held:
                chance *= memory.draws(card)
        if chance and cards not in announced:
            found.append(Hope(meld, chance))
    return found


def riding_on(hand: Sequence[Card], hopes: Sequence[Hope]) -> dict[Card, float]:
    """The points that are given up with each card of a hand. A card with a twin is not missed."""
    points = dict.fromkeys(hand, 0.0)
    for meld, chance in hopes:
        for card in meld.cards:
            if hand.count(card) == 1:
                points[card] += chance * meld.points
    return points


def lost_without(rules: Ruleset, hand: Sequence[Card], trump: Suit) -> dict[Card, int]:
    """How much less a hand shows without each of its cards, where melds are shown all at once."""
    whole = score_meld(rules, hand, trump)
    lost = dict.fromkeys(hand, 0)
    for card in {card for meld in whole.melds for card in meld.cards}:
        rest = list(hand)
        rest.remove(card)
        lost[card] = whole.points - score_meld(rules, rest, trump).points
    return lost


def spoilt_by_playing(view: View, trump: Suit) -> dict[Card, int]:
    """The meld that each card would cost: nothing, unless melds are shown after the first card."""
    rules = view.rules
    if not rules.late_melds or rules.first_card_melds or len(view.hand) < rules.hand_size:
        return {}
    # A dix scores for the player to whom it was dealt, whatever becomes of it.
    return lost_without(rules, view.hand, trump) | {rules.dix(trump): 0}


@lru_cache(maxsize=64)
def _singles(rules: Ruleset, trump: Suit) -> list[tuple[Meld, set[Card]]]:
    melds = [(meld, set(meld.cards)) for meld in meld_table(rules, trump).melds]
    return [(meld, cards) for meld, cards in melds if len(cards) == len(meld.cards)]
