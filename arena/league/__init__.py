"""The arithmetic of a league: fixtures, results, standings, ratings and tests of strength.

Everything here is a function of its arguments, with no I/O, no clock and no randomness.
"""

from typing import TYPE_CHECKING

from arena.league.contests import Contest, contests
from arena.league.elo import BotRatings, K, Rating, elo_change, rate
from arena.league.fixtures import count_fixtures, round_robin, schedule
from arena.league.results import Entrant, GameResult, Luck, Result, Void
from arena.league.standings import Standing, head_to_head, standings, tally, tied
from arena.league.strength import Z_95, Estimate, Sprt, Verdict, estimate, sprt_llr
from arena.league.strength_in_points import PairSums, PointsSprt

if TYPE_CHECKING:
    from arena.league.bradley_terry import fit_ratings

__all__ = [
    "Z_95",
    "BotRatings",
    "Contest",
    "Entrant",
    "Estimate",
    "GameResult",
    "K",
    "Luck",
    "PairSums",
    "PointsSprt",
    "Rating",
    "Result",
    "Sprt",
    "Standing",
    "Verdict",
    "Void",
    "contests",
    "count_fixtures",
    "elo_change",
    "estimate",
    "fit_ratings",
    "head_to_head",
    "rate",
    "round_robin",
    "schedule",
    "sprt_llr",
    "standings",
    "tally",
    "tied",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The fit loads numpy and scipy, which most users of this package never need."""
        if name != "fit_ratings":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from arena.league.bradley_terry import fit_ratings

        return fit_ratings
