"""Which cards partners pass each other, once trump is named."""

from collections import Counter

from arena.sdk import Card, Rank, Suit, View
from sample_bots.melding import lost_without


def to_bidder(view: View, bidder: int, trump: Suit) -> Card:
    """Trumps, which may fill a run, and then aces. Failing those, what its own meld can spare."""
    hand, dix = view.hand, view.rules.dix(trump)
    if trumps := [card for card in hand if card.suit is trump and card is not dix]:
        # A second of the same rank is no help to a run.
        given = view.known[bidder]
        return max(trumps, key=lambda card: (card not in given, card.rank))
    if aces := [card for card in hand if card.rank is Rank.ACE]:
        return aces[0]
    if dix in hand:
        return dix
    lost = lost_without(view.rules, hand, trump)
    return min(hand, key=lambda card: (lost[card], card.rank))


def back_to_partner(view: View, trump: Suit) -> Card:
    """A loser that no meld needs, from the shortest suit, so as to trump that suit sooner.

    Of those it gives the highest, which the partner can then play to the bidder's tricks.
    """
    rules, hand = view.rules, view.hand
    lost = lost_without(rules, hand, trump)
    length = Counter(card.suit for card in hand)
    usual_trick = rules.deal_points / rules.hand_size

    def loss(card: Card) -> tuple[float, int, int]:
        winner = card.suit is trump or card.rank is Rank.ACE
        return lost[card] + winner * usual_trick, length[card.suit], -card.rank

    return min(hand, key=loss)
