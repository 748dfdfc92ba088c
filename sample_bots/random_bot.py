"""The weakest sample bot, and the quickest."""

from collections.abc import Sequence
from typing import Any, ClassVar, cast

from arena.sdk import GameView, Move
from sample_bots.constants import constant_of
from sample_bots.player import claim_wins
from sample_bots.version import SampleBot

# A random bidder mostly fails, so keener bidding only makes the games longer.
BID_CHANCE = 0.1


class RandomBot(SampleBot):
    """Plays any legal card, and now and then bids the minimum. It never throws a game away.

    In any game but Pinochle, each legal move is as likely as the next.
    """

    games: ClassVar[Sequence[str]] = ("*",)
    BID_CHANCE: float = constant_of(globals())

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # A bot that is built on this one may know only Pinochle, so it must ask for other games.
        others = (vars(each) for each in cls.__mro__ if each is not RandomBot)
        cls.games = next(each["games"] for each in others if "games" in each)

    def move(self, view: Any) -> Move:
        if type(view) is GameView:
            # Its moves are plain text. Bots that call this method in Pinochle count on a `Move`.
            return cast(Move, self.rng.choice(view.legal))
        moves: tuple[Move, ...] = view.legal
        if moves[0] is Move.PASS:
            return moves[1] if len(moves) > 1 and self.rng.random() < self.BID_CHANCE else Move.PASS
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
