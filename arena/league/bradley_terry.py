"""The Bradley-Terry model: a side that leads by x wins with probability 1 / (1 + e^-x).

Strengths are in those natural units here, of about 174 Elo each.
"""

from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from arena.errors import InvalidInput
from arena.league.elo import ELO

Floats: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = "sparse.csr_array[np.float64, Any]"

_LEAST_PRIOR = 1e-6
"""Too little to move any other rating, but it keeps that of an unbeaten entrant finite."""
_CLOSE_ENOUGH = 1e-5
_MOST_STEPS = 100


class Model(NamedTuple):
    design: Matrix
    """Turns the strengths into each pairing's lead."""
    games: Floats
    """Of each pairing."""
    prior: Matrix
    """The precision of a Gaussian prior on the strengths, around zero."""

    def chances(self, strengths: Floats) -> Floats:
        leads = np.asarray(self.design @ strengths, np.float64)
        return np.asarray((1 + np.tanh(leads / 2)) / 2)

    def information(self, strengths: Floats) -> Matrix:
        chances = self.chances(strengths)
        weights = sparse.diags_array(self.games * chances * (1 - chances))
        return sparse.csr_array(self.design.T @ (weights @ self.design) + self.prior)

    def solve(self, scores: Floats, start: Floats | None = None) -> Floats:
        """The likeliest strengths, given each pairing's total score, by Newton's method."""
        strengths = np.zeros(self.prior.shape[0]) if start is None else start
        cost = self._cost(strengths, scores)
        for _ in range(_MOST_STEPS):
            step = self._step(strengths, scores)
            if abs(step).max() <= _CLOSE_ENOUGH:
                break
            # Far from the answer a whole step may overshoot. Near it, rounding hides the gain.
            bar = cost + 1e-12 * (1 + self.games.sum())
            while (cost := self._cost(strengths + step, scores)) > bar:
                step /= 2
            strengths = strengths + step
        return strengths + step

    def _step(self, strengths: Floats, scores: Floats) -> Floats:
        design, chances = self.design, self.chances(strengths)
        weights = self.games * chances * (1 - chances)
        slope = np.asarray(design.T @ (scores - self.games * chances) - self.prior @ strengths)
        # Applying the information a few times costs less than multiplying it out.
        information = LinearOperator(
            self.prior.shape, lambda v: design.T @ (weights * (design @ v)) + self.prior @ v
        )
        scaling = sparse.diags_array(1 / (design.power(2).T @ weights + self.prior.diagonal()))
        return cg(information, slope, rtol=1e-4, atol=1e-10, M=scaling)[0]

    def _cost(self, strengths: Floats, scores: Floats) -> float:
        leads = np.asarray(self.design @ strengths)
        misfit = self.games @ np.logaddexp(0, leads) - scores @ leads
        return float(misfit + strengths @ np.asarray(self.prior @ strengths) / 2)


def fit_ratings(wins: Sequence[Sequence[float]] | ArrayLike, prior: float = 0) -> list[float]:
    """Ratings in Elo, with a mean of 0. `wins[i][j]` is how often i beat j; a draw is ½ to each.

    `prior` is a Gaussian prior, about as strong as that many draws against an average entrant.
    """
    table = _square(wins)
    if not 0 <= prior < inf:
        raise InvalidInput(f"prior is a number of games, 0 or more, and not {prior}")
    if not len(table):
        return []
    ours, theirs = np.nonzero(np.triu(table + table.T, 1))
    each = sparse.eye_array(len(table), format="csr")
    games = table[ours, theirs] + table[theirs, ours]
    model = Model(each[ours] - each[theirs], games, each * max(prior / 4, _LEAST_PRIOR))
    strengths = model.solve(table[ours, theirs])
    return [float(ELO * strength) for strength in strengths - strengths.mean()]


def _square(wins: Sequence[Sequence[float]] | ArrayLike) -> Floats:
    refusal = InvalidInput("wins must be a square table of numbers, each 0 or more")
    try:
        table = np.asarray(wins, dtype=float)
    except (TypeError, ValueError):
        raise refusal from None
    square = table.shape == (0,) or (table.ndim == 2 and table.shape[0] == table.shape[1])
    if not square or not np.all((table >= 0) & (table < inf)):
        raise refusal
    return table
