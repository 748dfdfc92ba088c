"""By how many points a deal one bot leads another, and when enough games have been played to say.

A game with no deals of its own counts as one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite, sqrt

from arena.errors import InvalidInput
from arena.league.strength import Z_95, SequentialTest

_FEWEST_PAIRS = 10
"""Fewer do not show how large a game's lead usually is."""


@dataclass
class PairSums:
    """Sums over mirrored pairs. The deals of a pair depend on each other, but pairs do not."""

    pairs: int = 0
    lead: float = 0
    deals: int = 0
    lead_squared: float = 0
    lead_by_deals: float = 0
    deals_squared: int = 0
    game_lead_squared: float = 0

    def add(self, leads: Sequence[float], deals: int) -> None:
        """A pair: the lead in each of its games, and the deals of both."""
        lead = sum(leads)
        self.pairs += 1
        self.lead += lead
        self.deals += deals
        self.lead_squared += lead**2
        self.lead_by_deals += lead * deals
        self.deals_squared += deals**2
        self.game_lead_squared += sum(each**2 for each in leads)

    @property
    def mean(self) -> float:
        """The lead a deal."""
        return self.lead / max(self.deals, 1)

    @property
    def scatter(self) -> float:
        """The sum of the squares of how far each pair is from the mean."""
        mean = self.mean
        squares = self.lead_squared - 2 * mean * self.lead_by_deals + mean**2 * self.deals_squared
        return max(squares, 0)

    @property
    def error(self) -> float | None:
        """Half the 95% interval of the mean, which a single pair cannot give."""
        if self.pairs < 2:
            return None
        return Z_95 * sqrt(self.scatter * self.pairs / (self.pairs - 1)) / self.deals


class PointsSprt(SequentialTest[PairSums], frozen=True):
    """A sequential test of whether a bot leads by `points1` a deal, or only by `points0`."""

    points0: float
    points1: float
    alpha: float = 0.05
    """The chance of "better" when the lead is `points0`."""
    beta: float = 0.05
    """The chance of "not better" when the lead is `points1`."""

    def __post_init__(self) -> None:
        low, high = self.points0, self.points1
        if not (isfinite(low) and isfinite(high) and max(-low, high) <= 1e9):
            raise InvalidInput(f"a lead to test is within ±1e9 points, not {low:g} and {high:g}")
        if low >= high:
            raise InvalidInput(f"points0 must be below points1, and {low:g} is not below {high:g}")
        self.check_chances()

    def llr(self, sums: PairSums) -> float:
        """Where the test stands between its bounds, by the normal approximation."""
        if sums.pairs < _FEWEST_PAIRS:
            return 0
        midway = (self.points0 + self.points1) / 2
        return self.information(sums) * (sums.mean - midway) / (self.points1 - self.points0)

    def to_go(self, sums: PairSums) -> float | None:
        """Nothing can be said while the ratio is held at 0, which would pass for a close race."""
        return None if sums.pairs < _FEWEST_PAIRS else super().to_go(sums)

    def information(self, sums: PairSums) -> float:
        if not sums.pairs:
            return 0
        gap = (self.points1 - self.points0) * sums.deals
        # After a small change most pairs are level, and a few swing widely. Until one has, their
        # scatter would claim certainty. So count two more pairs, in each of which a usual game was
        # turned round, which moves it by twice its lead. If all were drawn, take a point.
        usual_squared = sums.game_lead_squared / (2 * sums.pairs) or 1
        return gap**2 / (sums.scatter + 2 * 4 * usual_squared)
