"""Marks from games against a baseline, and when enough have been played.

The interval is a confidence sequence by betting (Waudby-Smith and Ramdas, 2023). A share of wins is
ruled out once a gambler who bet against it on every set of games would have multiplied their stake
by 20. By Ville's inequality that happens to the true share at most one time in 20 on each side,
however often we look, and however alike the games of a mirrored set are.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from arena.errors import InvalidInput
from arena.units import DAY_SECONDS

_ODDS = 20
_STAKES = (0.15, 0.35, 0.8)
"""The gambler's money is split evenly. Each part risks so much of itself on every set."""
_SLACK = 0.1
"""A mark on a scale is sure once its interval spans no more than this part of the points."""
_MOST_STEPS = 50


class Step(NamedTuple):
    percent: float
    points: float


class Scheme(Struct, frozen=True):
    """What a share of wins against one baseline earns."""

    steps: tuple[Step, ...]
    scale: bool = False
    """Whether points rise in a straight line between steps. If not, each is a threshold."""

    def __post_init__(self) -> None:
        if not 1 + self.scale <= len(self.steps) <= _MOST_STEPS:
            kind = "a scale has 2" if self.scale else "thresholds are 1"
            raise InvalidInput(f"{kind} to {_MOST_STEPS} steps, not {len(self.steps)}")
        for percent, points in self.steps:
            if not 0 <= percent <= 100:
                raise InvalidInput(f"a share of wins is from 0% to 100%, not {percent:g}%")
            if not 0 <= points <= 1e6:
                raise InvalidInput(f"points are from 0 to a million, not {points:g}")
        if any(a.percent >= b.percent or a.points > b.points for a, b in pairwise(self.steps)):
            raise InvalidInput("each step needs more wins than the last, and earns no fewer points")
        if not self.out_of:
            raise InvalidInput("the last step must earn some points")

    @property
    def out_of(self) -> float:
        return self.steps[-1].points

    def points(self, percent: float) -> float:
        if self.scale:
            for low, high in pairwise(self.steps):
                if low.percent <= percent < high.percent:
                    part = (percent - low.percent) / (high.percent - low.percent)
                    return low.points + part * (high.points - low.points)
        return max((step.points for step in self.steps if percent >= step.percent), default=0.0)

    def judge(self, sets: Sequence[float]) -> "Assessment":
        """`sets` has the share of wins, from 0 to 1, in each set of games with the same cards."""
        if not sets:
            return Assessment(0.0, 0.0, 100.0, 0.0, sure=False)
        # Rounded, or a third won three times could fall just short of a threshold.
        percent, (low, high) = round(100 * fmean(sets), 9), interval(sets)
        doubt = self.points(100 * high) - self.points(100 * low)
        sure = doubt <= _SLACK * self.out_of * self.scale
        return Assessment(percent, 100 * low, 100 * high, self.points(percent), sure)


class Assessment(NamedTuple):
    percent: float
    low: float
    high: float
    points: float
    sure: bool
    """Whether every share of wins in the interval earns the same, or on a scale nearly so."""


def interval(sets: Sequence[float]) -> tuple[float, float]:
    """For the true share of wins. It holds at every look together, 9 times in 10 or more."""
    wins = Counter(sets)
    return _least(wins), 1 - _least({1 - score: times for score, times in wins.items()})


def _least(scores: Mapping[float, int]) -> float:
    """The lowest share that is not ruled out. The gambler's gain falls as the share rises."""
    low, high = 0.0, 1.0
    for _ in range(14):
        share = (low + high) / 2
        low, high = (share, high) if _is_too_low(share, scores) else (low, share)
    return low


def _is_too_low(share: float, scores: Mapping[float, int]) -> bool:
    growths = [
        sum(times * math.log1p(stake * (score / share - 1)) for score, times in scores.items())
        for stake in _STAKES
    ]
    return fmean(math.exp(min(growth, 100)) for growth in growths) >= _ODDS


def games_to_add(played: int, in_a_match: int, most: int) -> int:
    """Whole matches, for a mark that is not yet sure. Each round doubles what has been played."""
    return max(min(max(played, in_a_match), most - played), 0) // in_a_match * in_a_match


def days_late(submitted: float, deadline: float) -> int:
    """Each day that has begun counts whole."""
    return max(math.ceil((submitted - deadline) / DAY_SECONDS), 0)
