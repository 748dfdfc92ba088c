"""A bot that looks at its own hand and the trick on the table, and at nothing else."""

from arena.rules import beats, trick_winner
from arena.sdk import Card, Suit, View
from sample_bots.bidding import appraise
from sample_bots.player import Player


class Greedy(Player):
    """Bids from its meld, and takes every trick that it can."""

    def bid_limit(self, view: View) -> float:
        """Its meld, and an even share of the tricks."""
        rules = view.rules
        melds = [suit.meld for suit in appraise(rules, view.hand)]
        return max(melds) + rules.deal_points / rules.sides if melds else 0

    def name_trump(self, view: View) -> Suit:
        """The suit that melds most; of equals, the stronger."""
        return max(appraise(view.rules, view.hand), key=lambda suit: (suit.meld, suit.tricks)).trump

    def give(self, view: View) -> Card:
        """Its best cards to the bidder; as the bidder, its worst."""
        choose = min if view.seat == view.bidder else max
        return choose(view.hand, key=lambda card: (card.suit == view.trump, card.rank))

    def play(self, view: View) -> Card:
        """Leads its highest card. Takes a trick as cheaply as it can, or else plays low."""
        trick, trump = view.trick, view.trump
        assert trump
        cards = sorted(view.playable, key=lambda card: (card.suit is trump, card.rank))
        if not trick:
            return max(cards, key=lambda card: card.rank)
        best = trick[trick_winner(trick, trump)]
        return next((card for card in cards if beats(card, best, trump)), cards[0])
