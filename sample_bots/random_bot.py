"""The weakest sample bot, and the quickest."""

from arena.sdk import Move, View
from sample_bots.player import claim_wins
from sample_bots.version import SampleBot

# A random bidder mostly fails, so keener bidding only makes the games longer.
BID_CHANCE = 0.1


class RandomBot(SampleBot):
    """Plays any legal card, and now and then bids the minimum. It never throws a game away."""

    def move(self, view: View) -> Move:
        moves = view.legal
        if moves[0] is Move.PASS:
            return moves[1] if len(moves) > 1 and self.rng.random() < BID_CHANCE else Move.PASS
        if moves[-1] is Move.CLAIM:
            if claim_wins(view):
                return Move.CLAIM
            moves = moves[:-1]
        if moves[0] is Move.DECLINE:
            # A meld or an exchange is always worth having.
            moves = moves[1:]
            if not moves or Move.CONCEDE in moves:
                return Move.DECLINE
        return moves[int(self.rng.random() * len(moves))]
