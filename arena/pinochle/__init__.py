"""Pinochle as the entry point `arena.games` gives it, and all that is read off its records.

Its rules are in `arena.rules`. They have deals, an engine and a notation of their own.
"""

from collections import Counter, deque
from collections.abc import Callable
from functools import cache

from arena.games.rules import GameLuck
from arena.match import DealRecord, GameRecord, Record
from arena.rules import GAMES, Game, Move, Ruleset

__all__ = ["GAMES", "Game", "Ruleset", "contracts", "luck", "quick_play"]

OUT_OF_REACH = 10**9
"""The target for a deal that is to be played out, which a claim would cut short."""


def luck(record: Record, game: int) -> GameLuck:
    from arena.pinochle.worth import luck_of_game  # Only the slow worker pays for numpy and scipy.

    return luck_of_game(record, game, quick_play())


@cache
def quick_play() -> Callable[[Game], None]:
    """The sample bots' quick way to play a deal out."""
    from importlib.metadata import entry_points

    play_out: Callable[[Game], None] = entry_points(group="arena.rollouts")["quick"].load()
    return play_out


def contracts(rules: Ruleset, game: GameRecord) -> Counter[tuple[int, str]]:
    """How many each player has `made`, and how many were `set`. Nothing is played again."""
    counts: Counter[tuple[int, str]] = Counter()
    before: tuple[float, ...] = (0,) * rules.sides
    for number, deal in enumerate(game.deals if rules.has_auction else ()):
        if (bidder := _bidder(rules, number % rules.seats, deal)) is not None:
            side = rules.side_of(bidder)
            # A deal that a forfeit cuts short scores nothing, and is neither.
            if gain := deal.scores[side] - before[side]:
                counts[game.lineup[bidder], "made" if gain > 0 else "set"] += 1
        before = deal.scores
    return counts


def _bidder(rules: Ruleset, dealer: int, deal: DealRecord) -> int | None:
    """The seat that won the auction. None if all passed, or if it was cut short."""
    bidding, must_play = deque(range(rules.seats)), rules.all_pass == "stick"
    bidding.rotate(-dealer - 1)
    for move in deal.each_move():
        seat = bidding.popleft()
        if move != Move.PASS:
            bidding.append(seat)
            must_play = True
        if not bidding or (must_play and len(bidding) == 1):
            return bidding[0] if bidding else None
    return None
