"""The chance of winning from a score, which turns points into a share of a win."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from arena.rules import Ruleset

Floats = NDArray[np.float64]

_LAST_WORD = 0.2
"""In deals: the doubt that is left at the target, as the points are only an estimate."""


class Race(NamedTuple):
    """A game as a random walk to the target."""

    rules: Ruleset
    pace: float
    """The points that a side makes in a deal, as a rule."""
    swing: float
    """How far a deal moves one side's lead over another, as a root mean square."""

    def chances(self, scores: Floats, deals: int) -> Floats:
        """Each side's chance of ending above another, after so many deals. Sides are the last axis.

        A lead is measured against the swings of the deals that are still to come.
        """
        rules = self.rules
        to_come = (rules.target - scores.max(-1, keepdims=True)) / self.pace
        doubt = self.swing * np.sqrt(to_come.clip(0, rules.max_deals - deals) + _LAST_WORD)
        leads = [scores - np.roll(scores, step, -1) for step in range(1, rules.sides)]
        chances: Floats = ndtr(np.array(leads) / doubt).mean(0)
        return chances
