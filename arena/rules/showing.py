"""Melds that the referee finds and shows, in the games that have no talon."""

from collections.abc import Iterable
from functools import lru_cache

from arena.rules.deal import Deal, Stage
from arena.rules.events import Event, EventKind
from arena.rules.hands import counts_in
from arena.rules.melds import Meld, meld_table
from arena.rules.moves import Move
from arena.rules.tricks import Tricks


class ShowMelds(Stage):
    """Every hand's best meld is shown before the first lead."""

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        table = meld_table(deal.rules, deal.trump)
        for seat in deal.order:
            _show(deal, seat, table.best(_meldable(deal, seat)))


class TricksWithLateMelds(Tricks):
    """Each hand's best meld is shown after its player's first card."""

    def apply(self, move: Move) -> None:
        deal, seat, rules, card = self.deal, self.seat, self.deal.rules, move.card
        if any(deal.tricks):
            super().apply(move)
            return
        assert card
        held = _meldable(deal, seat)
        # A dix scores for the player to whom it was dealt, whatever becomes of it.
        if not rules.first_card_melds and card is not rules.dix(deal.trump):
            held[card.number] -= 1
        super().apply(move)
        _show(deal, seat, meld_table(rules, deal.trump).best(held))


def _meldable(deal: Deal, seat: int) -> bytearray:
    held = bytearray(counts_in(deal.hands[seat]))
    if seat == deal.dealer and deal.dealers_dix_is_spent:
        held[deal.rules.dix(deal.trump).number] -= 1
    return held


def _show(deal: Deal, seat: int, melds: Iterable[Meld]) -> None:
    side = deal.rules.side_of(seat)
    for meld in melds:
        deal.meld[side] += meld.points
        deal.events.append(_shown(seat, meld))


@lru_cache(maxsize=1024)
def _shown(seat: int, meld: Meld) -> Event:
    return Event(EventKind.MELD, seat, meld.cards, meld.points, meld=meld.name)
