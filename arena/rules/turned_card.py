"""Trump from a turned card, and the exchange of the dix when there is no talon."""

from arena.rules.cards import Card
from arena.rules.deal import Deal
from arena.rules.events import Event, EventKind, recurring
from arena.rules.hands import add, remove
from arena.rules.moves import Move
from arena.rules.stage import DealStage


def turned_card(deal: Deal) -> Card:
    """The card after the hands; or, if all are dealt, the last, which is in the dealer's hand."""
    return deal.pack[-(deal.rules.talon_size or 1)]


def exchange_dix(deal: Deal, seat: int, turned: Card) -> Card:
    """A seat scores its dix and takes the turned card for it. Returns the dix."""
    dix, points = deal.rules.dix(deal.trump), deal.rules.meld_values.dix
    remove(deal.hands[seat], dix)
    add(deal.hands[seat], turned)
    deal.meld[deal.rules.side_of(seat)] += points
    deal.events.append(Event(EventKind.EXCHANGE, seat, (dix, turned), points))
    return dix


class TurnUp(DealStage):
    """The dealer turns a card for trump, and scores at once if it is the dix."""

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        rules, turned = deal.rules, turned_card(deal)
        deal.trump = turned.suit
        points = rules.meld_values.dix if turned is rules.dix(turned.suit) else 0
        deal.turned_dix[rules.side_of(deal.dealer)] = points
        deal.events.append(Event(EventKind.TURN_UP, deal.dealer, (turned,), points))
        deal.events.append(Event(EventKind.TRUMP, deal.dealer, suit=turned.suit))


class OfferTurnedCard(DealStage):
    """The others may in turn give a dix for the dealer's turned card, until one does."""

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self._dix = deal.rules.dix(deal.trump)
        if turned_card(deal) is self._dix:
            deal.dealers_dix_is_spent = True
        else:
            self._ask(deal.leader)

    def apply(self, move: Move) -> None:
        deal = self.deal
        self.legal = ()
        if move is Move.EXCHANGE:
            turned = turned_card(deal)
            remove(deal.hands[deal.dealer], turned)
            add(deal.hands[deal.dealer], exchange_dix(deal, self.seat, turned))
            deal.dealers_dix_is_spent = True
        else:
            deal.events.append(recurring(EventKind.DECLINE, self.seat))
            if (seat := deal.rules.left_of(self.seat)) != deal.dealer:
                self._ask(seat)

    def _ask(self, seat: int) -> None:
        # A seat with no dix is asked too: to skip it would show the others what it lacks.
        has_dix = self._dix in self.deal.hands[seat][self._dix.suit_number].cards
        self.seat = seat
        self.legal = (Move.DECLINE, Move.EXCHANGE) if has_dix else (Move.DECLINE,)
