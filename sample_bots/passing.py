"""Which cards partners pass each other, once trump is named."""

from collections import Counter

from arena.rules import score_meld
from arena.sdk import Card, Rank, Suit, View


def to_bidder(view: View, trump: Suit) -> Card:
    """Trumps, which may fill a run, and then aces. Failing those, whatever can best be spared."""
    hand = view.hand
    if trumps := [card for card in hand if card.suit == trump and card != view.rules.dix(trump)]:
        # A second of the same rank is no help to a run.
        given = view.known[view.bidder or 0]
        return max(trumps, key=lambda card: (card not in given, card.rank))
    if aces := [card for card in hand if card.rank == Rank.ACE]:
        return aces[0]
    return min(hand, key=lambda card: (card.suit != trump, -card.rank))


def back_to_partner(view: View, trump: Suit) -> Card:
    """A loser that no meld needs, from the shortest suit, so as to trump that suit sooner."""
    hand = view.hand
    length = Counter(card.suit for card in hand)
    meld_without = dict.fromkeys(hand, 0)
    for meld in score_meld(view.rules, hand, trump).melds:
        for card in set(meld.cards):
            if hand.count(card) == meld.cards.count(card):
                meld_without[card] -= meld.points
    trick = view.rules.deal_points / view.rules.hand_size

    def loss(card: Card) -> tuple[float, int, int]:
        winner = card.suit == trump or card.rank == Rank.ACE
        return winner * 1.5 * trick - meld_without[card], length[card.suit], -card.rank

    return min(meld_without, key=loss)
