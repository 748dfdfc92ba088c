"""A bot with one method for each question that Pinochle asks."""

from abc import abstractmethod

from arena.sdk import Card, Move, Phase, Suit, View
from sample_bots import melding
from sample_bots.version import SampleBot


class Player(SampleBot):
    """Makes the moves that need no thought, and leaves the others to its subclass."""

    def move(self, view: View) -> Move:
        legal = view.legal
        if len(legal) == 1:
            return legal[0]
        if legal[-1] is Move.CLAIM and claim_wins(view):
            return Move.CLAIM
        match view.phase:
            case Phase.PLAY:
                return Move.play(self.play(view))
            case Phase.BID:
                lowest_bid = legal[1]
                return lowest_bid if lowest_bid.points <= self.bid_limit(view) else Move.PASS
            case Phase.TRUMP:
                return Move.trump(self.name_trump(view))
            case Phase.GIVE:
                return Move.give(self.give(view))
            case Phase.CONCEDE:
                return Move.CONCEDE if self.concedes(view) else Move.DECLINE
            case Phase.MELD:
                return self.announce(view)
            case _:
                # The turned card is a higher trump than the dix, which scores either way.
                return Move.EXCHANGE

    @abstractmethod
    def bid_limit(self, view: View) -> float:
        """The most that it would bid. It gets there by the smallest steps."""

    @abstractmethod
    def name_trump(self, view: View) -> Suit:
        """The suit to play in, having won the auction."""

    @abstractmethod
    def give(self, view: View) -> Card:
        """The next card to pass to its partner."""

    @abstractmethod
    def play(self, view: View) -> Card:
        """The card to lead, or to add to the trick."""

    def concedes(self, view: View) -> bool:
        """Whether to give up its contract before the first lead."""
        return False

    def announce(self, view: View) -> Move:
        """What to announce after taking a trick, in a game with a talon."""
        return melding.richest(view)


def claim_wins(view: View) -> bool:
    """Whether a claim made now would win the game. Any other claim loses it."""
    return view.running_scores[view.side] >= view.target
