"""Looking for the best values of some parameters, when each candidate's score is mostly noise.

It is CMA-ES, with two changes for the noise. Candidates come in opposite pairs around the centre,
and the answer is the mean of the later centres: the best single candidate would be the luckiest.
"""

from collections.abc import Mapping, Sequence
from math import floor, log10
from typing import NamedTuple

import cmaes
import numpy as np

NAME = f"cmaes {cmaes.__version__}"

Values = dict[str, int | float]

_FIRST_SPREAD = 0.3
"""As a share of each range."""


class Range(NamedTuple):
    """Both ends are included."""

    low: float
    high: float
    whole: bool

    def at(self, share: float) -> int | float:
        """The value that far from the low end, rounded so that it is short to type."""
        span = self.high - self.low
        if self.whole:
            return int(min(self.low + floor(share * (span + 1)), self.high))
        value = round(self.low + share * span, 3 - floor(log10(span)))
        return float(min(max(value, self.low), self.high))


class Optimiser:
    def __init__(self, ranges: Mapping[str, Range], population: int, seed: int) -> None:
        """`population` is even. The same seed and scores give the same candidates."""
        self._ranges = ranges
        self._centres = [np.full(len(ranges), 0.5)]
        self._cma = cmaes.CMA(
            self._centres[0], _FIRST_SPREAD, seed=seed % 2**32, population_size=population
        )
        self._asked: list[np.ndarray] = []

    @property
    def best(self) -> Values:
        return self._values(np.mean(self._centres[len(self._centres) // 2 :], axis=0))

    def ask(self) -> list[Values]:
        """The candidates of the next generation."""
        drawn = [self._cma.ask() for _ in range(self._cma.population_size // 2)]
        self._asked = [
            point.clip(0, 1) for one in drawn for point in (one, 2 * self._cma.mean - one)
        ]
        return [self._values(point) for point in self._asked]

    def tell(self, scores: Sequence[float]) -> None:
        """The scores of the last candidates, in order. Higher is better."""
        self._cma.tell([(point, -score) for point, score in zip(self._asked, scores, strict=True)])
        self._centres.append(self._cma.mean.clip(0, 1))

    def _values(self, point: np.ndarray) -> Values:
        shares = zip(self._ranges.items(), point.tolist(), strict=True)
        return {name: within.at(share) for (name, within), share in shares}
