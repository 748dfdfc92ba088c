"""The play of the cards, trick by trick."""

from collections.abc import Sequence

from arena.errors import either
from arena.rules.cards import CARDS
from arena.rules.deal import Deal
from arena.rules.events import Event, EventKind, recurring
from arena.rules.following import Duty, after_lead
from arena.rules.hands import SUITS, cards_in, plays_in
from arena.rules.moves import Move, MoveKind
from arena.rules.stage import DealStage

_TRICK = EventKind.TRICK
_PLAYED = [[Event(EventKind.PLAY, seat, (card,)) for card in CARDS] for seat in range(4)]


class Tricks(DealStage):
    """Tricks are played until the hands are empty. The winner of each leads to the next."""

    _duty: Duty
    _winner: int

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        rules = deal.rules
        self._left_of = (*range(1, rules.seats), 0)
        self._card_points = rules.card_points
        self._after_lead = after_lead(deal.trump, rules.heading)
        self._after: Sequence[Duty | None] = self._after_lead
        """The present duty's, or before a lead `_after_lead`."""
        self._leader = self.seat
        self._points = 0
        self.legal = plays_in(deal.hands[self.seat])

    def apply(self, move: Move) -> None:
        deal, seat, card = self.deal, self.seat, move.card
        assert card is not None
        hand, suit, number = deal.hands[seat], card.suit_number, card.number
        hand[suit] = hand[suit].minus[number]
        deal.events.append(_PLAYED[seat][number])
        self._points += self._card_points[number]
        if duty := self._after[number]:
            self._duty, self._after, self._winner = duty, duty.after, seat

        self.seat = seat = self._left_of[seat]
        if seat == self._leader:
            self._take_trick()
        else:
            self.legal = self._duty.plays(deal.hands[seat])

    def _take_trick(self) -> None:
        deal, winner, points = self.deal, self._winner, self._points
        self.seat = self._leader = winner
        self._after, self._points = self._after_lead, 0
        self.legal = plays_in(deal.hands[winner])
        if not self.legal:
            points += deal.rules.card_values.last_trick
        side = winner % deal.rules.sides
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
        duty = self._duty
        if hand[duty.led].cards and card.suit_number != duty.led:
            return f"played {card} but must follow {SUITS[duty.led].name.lower()}: {cards}"
        if card.suit_number not in (duty.led, duty.trump):
            return f"played {card} but must play a trump: {cards}"
        return f"played {card} but must beat {duty.best}: {cards}"
