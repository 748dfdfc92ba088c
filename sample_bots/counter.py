"""A bot that counts the cards, and remembers that it has a partner."""

from arena.sdk import Card, Move, Suit, View
from sample_bots import bidding, melding, passing, talon, tricks
from sample_bots.memory import Memory
from sample_bots.player import Player


class Counter(Player, bidding.Constants, tricks.Constants, talon.Constants):
    """Tracks cards and voids, and plays with its partner."""

    _memory: Memory | None = None

    def bid_limit(self, view: View) -> float:
        return bidding.limit(view, self)

    def name_trump(self, view: View) -> Suit:
        return max(bidding.appraise(view.rules, view.hand), key=lambda suit: suit.points).trump

    def give(self, view: View) -> Card:
        assert view.trump
        assert view.bidder is not None
        if view.seat == view.bidder:
            return passing.back_to_partner(view, view.trump)
        return passing.to_bidder(view, view.bidder, view.trump)

    def concedes(self, view: View) -> bool:
        assert view.trump
        return bidding.is_hopeless(view, view.trump, self)

    def announce(self, view: View) -> Move:
        return melding.in_best_order(view)

    def play(self, view: View) -> Card:
        memory = self.remember(view)
        if memory.talon:
            return talon.best_card(view, memory, self)
        return tricks.best_card(view, memory, self)

    def remember(self, view: View) -> Memory:
        """Its memory of the deal, up to date. A view of any other deal starts a new one."""
        if self._memory and self._memory.leads_to(view):
            self._memory.catch_up(view)
        else:
            self._memory = Memory(view)
        return self._memory
