"""Melds in a game with a talon: which to announce, and which cards to save for later ones."""

from collections.abc import Sequence

from arena.rules import meld_table
from arena.sdk import Card, Meld, Move, View

PATIENCE = 0.8
"""A meld that is held but not yet announced may never be: it takes a trick to announce one."""


def offered(view: View) -> dict[Move, Meld]:
    """The melds that may be announced now, by the move that announces each."""
    moves = [move for move in view.legal if move.meld]
    if not moves or not view.trump:
        return {}
    return {
        move: meld
        for meld in meld_table(view.rules, view.trump).melds
        for move in moves
        if move.meld == meld.name and move.suit in (None, meld.cards[0].suit)
    }


def richest(view: View) -> Move:
    """The announcement that scores most at once."""
    return _richest_of(offered(view), view)


def best_order(view: View) -> Move:
    """The announcement that scores most by the end of the deal."""
    melds = offered(view)
    if Move.EXCHANGE in view.legal and view.rules.free_dix:
        return Move.EXCHANGE
    tricks_to_meld_in = view.talon_size // view.rules.seats
    # A royal marriage may grow into a run, but a run's king and queen cannot be married later.
    run, royal_marriage = Move.announce("run"), Move.announce("royal-marriage")
    if run in melds and royal_marriage in melds and tricks_to_meld_in > 3:
        return royal_marriage
    return _richest_of(melds, view)


def _richest_of(melds: dict[Move, Meld], view: View) -> Move:
    points = {move: meld.points for move, meld in melds.items()}
    if Move.EXCHANGE in view.legal:
        # It scores as the dix does, and brings a better trump too.
        points = {Move.EXCHANGE: view.rules.meld_values.dix, **points}
    return max(points, key=points.__getitem__, default=Move.DECLINE)


def prospects(
    hand: Sequence[Card], melds: Sequence[Meld], drawing: Sequence[float]
) -> tuple[dict[Card, float], int]:
    """The points that each card may yet help to meld, and those of the best meld that is ready.

    `drawing` is the chance of drawing each card in time, by its `number`.
    """
    held = set(hand)
    hopes = dict.fromkeys(held, 0.0)
    ready = 0
    for meld in melds:
        chance = 1.0
        for card in meld.cards:
            if card not in held:
                chance *= drawing[card.number]
        if chance == 1:
            ready = max(ready, meld.points)
        if chance:
            for card in held.intersection(meld.cards):
                hopes[card] += chance * meld.points * PATIENCE
    for card in held:
        if hand.count(card) > 1:
            hopes[card] = 0  # Its twin will do.
    return hopes, ready
