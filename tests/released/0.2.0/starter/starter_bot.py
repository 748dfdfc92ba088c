"""A Pinochle bot for every game. Each comment that starts with "Try" is a way to improve it.

Keep a copy before you change it, and then ask: arena compare starter_bot.py old.py
"""

from arena.rules import beats, score_meld, trick_winner
from arena.sdk import Bot, Card, Move, MoveKind, Phase, Suit, View


class MyBot(Bot):
    """One is made for each seat in each game, so whatever it keeps on `self` is that seat's."""

    def move(self, view: View) -> Move:
        """Given what this seat knows, return one of `view.legal`."""
        if Move.CLAIM in view.legal and view.running_scores[view.side] >= view.target:
            return Move.CLAIM
        match view.phase:
            case Phase.BID:
                return self.bid(view)
            case Phase.TRUMP:
                return Move.trump(self.name_trump(view))
            case Phase.GIVE:
                return Move.give(self.give(view))
            case Phase.MELD | Phase.EXCHANGE:
                return self.announce(view)
            case Phase.PLAY:
                return Move.play(self.play(view))
            case _:
                return view.legal[0]  # The first legal move never bids, claims or concedes.

    def bid(self, view: View) -> Move:
        # Try counting aces and trumps as well as meld, and not outbidding `view.partner`.
        bids = [move for move in view.legal if move.kind is MoveKind.BID]
        if bids and bids[0].points <= self.worth(view):
            return bids[0]
        return Move.PASS

    def worth(self, view: View) -> int:
        """What this hand may score: its best meld, and half of the points in tricks."""
        meld = max(score_meld(view.rules, view.hand, suit).points for suit in Suit)
        return meld + view.rules.deal_points // 2

    def name_trump(self, view: View) -> Suit:
        # Try weighing a suit's length as well as its meld.
        suits = [move.suit for move in view.legal if move.suit]
        return max(suits, key=lambda suit: score_meld(view.rules, view.hand, suit).points)

    def give(self, view: View) -> Card:
        """The next card to pass: the bidder gets the best, and gives back the worst."""
        # Try keeping the cards that your melds need.
        cards = weakest_first(view)
        return cards[0] if view.seat == view.bidder else cards[-1]

    def announce(self, view: View) -> Move:
        """In a game with a turned card: exchange the dix, or show a meld."""
        # Try choosing the richest meld, or a marriage before the run that it may grow into.
        wanted = [move for move in view.legal if move.kind in (MoveKind.EXCHANGE, MoveKind.MELD)]
        return wanted[0] if wanted else Move.DECLINE

    def play(self, view: View) -> Card:
        """Take the trick as cheaply as possible, or else play low."""
        cards = weakest_first(view)
        if not view.trick:
            # Try leading a card that will win. `view.unseen` and `view.voids` say what is left.
            return cards[0]
        # Try giving points to a partner who is `view.winning`, in place of overtaking.
        best = view.trick[trick_winner(view.trick, view.trump)]
        winners = [card for card in cards if beats(card, best, view.trump)]
        return (winners or cards)[0]


def weakest_first(view: View) -> list[Card]:
    """The cards that may be played or passed, by rank, with trumps last."""
    return sorted(view.playable, key=lambda card: (card.suit == view.trump, card.rank))
