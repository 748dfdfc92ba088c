"""How much stronger one bot is than another, and when enough games have been played to say.

`counts` runs from worst to best: three numbers (losses, draws, wins), or five for pairs of mirrored
games (0, ½, 1, 1½ and 2 points).
"""

from collections.abc import Sequence
from math import expm1, log, log1p, sqrt
from numbers import Integral
from statistics import NormalDist
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from msgspec import Struct

from arena.errors import InvalidInput, quoted
from arena.league.elo import elo_lead, expected_score

Verdict = Literal["better", "not better", "undecided"]

_Sample = list[tuple[float, float]]
"""Each score that was seen, scaled to run from 0 to 1, and how often."""

_Results = TypeVar("_Results")

_NORMAL = NormalDist()
Z_95 = _NORMAL.inv_cdf(0.975)
"""Half the width of a 95% interval, in standard errors."""
_MAX_HYPOTHESIS = 2000
_BISECTIONS = 40


class Estimate(Struct, frozen=True):
    """A difference in strength, as far as some games show it."""

    elo: float
    error: float
    """Half the width of the 95% interval, in Elo."""
    los: float
    """The likelihood of superiority: the chance that the true difference is above zero."""


def estimate(counts: Sequence[int]) -> Estimate:
    """The difference in Elo that these results suggest. Its figures are always finite."""
    mean, standard_error = _mean_score(counts)
    # Scores of 0 and 1 are infinitely many Elo away, so the interval stops just short of them.
    low = max(mean - Z_95 * standard_error, mean / 100)
    high = min(mean + Z_95 * standard_error, 1 - (1 - mean) / 100)
    return Estimate(
        elo=elo_lead(mean),
        error=(elo_lead(high) - elo_lead(low)) / 2,
        los=_NORMAL.cdf((mean - 0.5) / standard_error),
    )


def sprt_llr(counts: Sequence[int], elo0: float, elo1: float) -> float:
    """The log-likelihood ratio of a lead of `elo1` to a lead of `elo0`, in logistic Elo.

    Each hypothesis is given the distribution of scores that suits the results best. Unlike the
    normal approximation this never divides by a variance, so a few like results count for little,
    and many still decide.
    """
    _check_hypotheses(elo0, elo1)
    sample = _sample(counts)
    return _misfit(sample, expected_score(elo0)) - _misfit(sample, expected_score(elo1))


class SequentialTest(Struct, Generic[_Results], frozen=True):
    """Wald's test between two leads. It ends when their log-likelihood ratio reaches a bound."""

    if TYPE_CHECKING:  # They are fields of each test, after its two leads.

        @property
        def alpha(self) -> float: ...
        @property
        def beta(self) -> float: ...

    def llr(self, results: _Results, /) -> float:
        raise NotImplementedError

    def information(self, results: _Results, /) -> float:
        """The variance of the ratio: the squared gap between the two leads, in standard errors."""
        raise NotImplementedError

    def check_chances(self) -> None:
        for name, chance in (("alpha", self.alpha), ("beta", self.beta)):
            if not 0 < chance < 0.5:
                raise InvalidInput(f"{name} must be above 0 and below 0.5, not {chance}")

    @property
    def bounds(self) -> tuple[float, float]:
        """The log-likelihood ratios at which the test ends: "not better", then "better"."""
        return log(self.beta / (1 - self.alpha)), log((1 - self.beta) / self.alpha)

    def verdict_at(self, llr: float) -> Verdict:
        lower, upper = self.bounds
        return "better" if llr >= upper else "not better" if llr <= lower else "undecided"

    def to_go(self, results: _Results) -> float | None:
        """The games that are still to be expected, as a multiple of those so far, if it can say.

        The ratio is taken for a Brownian motion that keeps the drift and the variance it has had.
        """
        llr, variance = self.llr(results), self.information(results)
        if self.verdict_at(llr) != "undecided":
            return 0
        if not variance:
            return None
        lower, upper = self.bounds
        behind, ahead = (llr - lower, upper - llr) if llr > 0 else (upper - llr, llr - lower)
        pull = 2 * abs(llr) / variance
        if pull < 1e-6:
            return behind * ahead / variance
        arrives = expm1(-pull * behind) / expm1(-pull * (behind + ahead))
        return (arrives * ahead - (1 - arrives) * behind) / abs(llr)


class Sprt(SequentialTest[Sequence[int]], frozen=True):
    """A sequential test of whether a bot leads by `elo1` ("better") or only by `elo0`."""

    elo0: float
    elo1: float
    alpha: float = 0.05
    """The chance of "better" when the lead is `elo0`."""
    beta: float = 0.05
    """The chance of "not better" when the lead is `elo1`."""

    def __post_init__(self) -> None:
        _check_hypotheses(self.elo0, self.elo1)
        if self.elo0 >= self.elo1:
            raise InvalidInput(f"elo0 must be below elo1, and {self.elo0} is not below {self.elo1}")
        self.check_chances()

    def llr(self, counts: Sequence[int]) -> float:
        """Where the test stands between its bounds."""
        return sprt_llr(counts, self.elo0, self.elo1)

    def information(self, counts: Sequence[int]) -> float:
        gap = expected_score(self.elo1) - expected_score(self.elo0)
        return (gap / _mean_score(counts)[1]) ** 2 if any(counts) else 0

    def verdict(self, counts: Sequence[int]) -> Verdict:
        """Ask after each game or pair, and stop at the first answer that is not "undecided"."""
        return self.verdict_at(self.llr(counts))


def _mean_score(counts: Sequence[int]) -> tuple[float, float]:
    """And its standard error."""
    sample = _sample(counts)
    if len(sample) < 2:
        # Results that are all alike show no variance, and would claim certainty.
        sample += [(0.0, 0.5), (1.0, 0.5)]
    size = sum(count for _, count in sample)
    mean = sum(score * count for score, count in sample) / size
    return mean, sqrt(sum((score - mean) ** 2 * count for score, count in sample)) / size


def _sample(counts: Sequence[int]) -> _Sample:
    if len(counts) not in (3, 5):
        raise InvalidInput(
            f"counts are 3 numbers for games or 5 for mirrored pairs, not {len(counts)}"
        )
    for count in counts:
        if not isinstance(count, Integral) or count < 0:
            raise InvalidInput(f"a count is a whole number, 0 or more, not {quoted(str(count))}")
    return [(index / (len(counts) - 1), count) for index, count in enumerate(counts) if count]


def _check_hypotheses(*leads: float) -> None:
    for lead in leads:
        if not abs(lead) <= _MAX_HYPOTHESIS:
            raise InvalidInput(f"a lead to test is within ±{_MAX_HYPOTHESIS} Elo, not {lead}")


def _misfit(sample: _Sample, mean: float) -> float:
    """The log-likelihood that is lost by insisting that the true mean score is `mean`.

    By duality it is the maximum of Σ count · log(1 + tilt · (score − mean)), which is concave, over
    the tilts that keep the logarithm's argument positive for every score from 0 to 1.
    """
    gaps = [(score - mean, count) for score, count in sample]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(_BISECTIONS):
        tilt = (low + high) / 2
        if sum([count * gap / (1 + tilt * gap) for gap, count in gaps]) > 0:
            low = tilt
        else:
            high = tilt
    return sum(count * log1p(tilt * gap) for gap, count in gaps)
