"""A bot that counts the cards, and remembers that it has a partner."""

from arena.sdk import Card, Move, Suit, View
from sample_bots import bidding, melding, passing, tricks
from sample_bots.memory import Memory
from sample_bots.player import Player
from sample_bots.version import VERSION

B = dict(margin=0.1, passing=0.08, concede=0.25, partner=1.0)


class Counter(Player):
    """Tracks cards and voids, and plays with its partner."""

    version = VERSION
    _memory: Memory | None = None

    def bid_limit(self, view: View) -> float:
        rules = view.rules
        suits = bidding.appraise(rules, view.hand)
        if not suits or bidding.only_partner_is_left(view):
            return 0
        help = bidding.usual_meld(rules) if view.partner is not None else 0
        extra = rules.pass_cards * B["passing"] - B["margin"]
        return max(suit.points for suit in suits) + help + extra * rules.deal_points

    def name_trump(self, view: View) -> Suit:
        return max(bidding.appraise(view.rules, view.hand), key=lambda suit: suit.points).trump

    def give(self, view: View) -> Card:
        assert view.trump
        choose = passing.back_to_partner if view.seat == view.bidder else passing.to_bidder
        return choose(view, view.trump)

    def concedes(self, view: View) -> bool:
        assert view.trump
        needed = view.contract - view.meld_points[view.side]
        return (
            needed
            > bidding.trick_points(view.rules, view.hand, view.trump)
            + B["concede"] * view.rules.deal_points
        )

    def announce(self, view: View) -> Move:
        return melding.best_order(view)

    def play(self, view: View) -> Card:
        if self._memory and self._memory.follows(view):
            self._memory.catch_up(view)
        else:
            self._memory = Memory(view)
        return tricks.choose(view, self._memory)
