"""Melds that the referee finds and shows, in the games that have no talon."""

from collections.abc import Iterable

from arena.rules.cards import Card
from arena.rules.deal import Deal
from arena.rules.events import EventKind, recurring
from arena.rules.hands import counts_in
from arena.rules.melds import Meld, meld_table
from arena.rules.moves import Move
from arena.rules.stage import DealStage
from arena.rules.tricks import Tricks

_MELD = EventKind.MELD


class ShowMelds(DealStage):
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
            held = _without(held, card)
        super().apply(move)
        _show(deal, seat, meld_table(rules, deal.trump).best(held))


def _meldable(deal: Deal, seat: int) -> bytes:
    held = counts_in(deal.hands[seat])
    if seat == deal.dealer and deal.dealers_dix_is_spent:
        return _without(held, deal.rules.dix(deal.trump))
    return held


def _without(held: bytes, card: Card) -> bytes:
    fewer = bytearray(held)
    fewer[card.number] -= 1
    return bytes(fewer)


def _show(deal: Deal, seat: int, melds: Iterable[Meld]) -> None:
    side = deal.rules.side_of(seat)
    for name, cards, points in melds:
        deal.meld[side] += points
        deal.events.append(recurring(_MELD, seat, cards, points, None, name))
