"""What `arena compare` saves by mirroring, and whether its error rates are the stated ones."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache, partial
from math import exp, sqrt
from multiprocessing import get_context
from random import Random
from statistics import fmean, quantiles, variance
from typing import Annotated, Any

import typer

from arena.league import Verdict
from arena.league.elo import expected_score
from arena.local import compare
from arena.local.comparing import DEFAULT_MAX_GAMES, DEFAULT_TEST
from arena.local.pairs import Half
from arena.sdk import Card, View
from sample_bots import Counter

_SCORES = (0, 0.25, 0.5, 0.75, 1)
_RESAMPLES = 200
_SHAPES = {
    "unrelated bots": (0.25, 0, 0.5, 0, 0.25),
    "a small change": (0.03, 0, 0.94, 0, 0.03),
}
"""How pairs fall if mirroring cancels no luck, and if it cancels nearly all."""

Pair = tuple[Half, Half]


class Careless(Counter):
    """Of nearly `counter`'s strength: now and then it plays any card."""

    def play(self, view: View) -> Card:
        return self.rng.choice(view.playable) if self.rng.random() < 0.1 else super().play(view)


def run(
    games: Annotated[int, typer.Option(min=100, help="Real games to play.")] = 2000,
    tests: Annotated[int, typer.Option(min=1, help="Simulated tests in each case.")] = 1000,
    game: str = "partnership",
    seed: int = 1,
) -> dict[str, Any]:
    """Measure mirroring on real games, and simulate the default test.

    `ours` and `baseline` are the games needed for ±10 Elo, with mirroring and without.
    """
    rival = f"{__name__}:Careless"
    real = compare("counter", rival, game=game, seed=seed, max_games=games, stop_early=False)
    pairs, luck = real.pairs, Random(seed)
    resamples = [luck.choices(pairs, k=len(pairs)) for _ in range(_RESAMPLES)]
    savings = {}
    for name, saving in (("mirroring", _by_mirroring), ("points_a_deal", _by_points)):
        low, *_, high = quantiles(map(saving, resamples), n=40)
        savings[name] = {"times": round(saving(pairs), 2), "95%": [round(low, 2), round(high, 2)]}
    rates = _error_rates({"as measured": real.counts, **_SHAPES}, tests, seed)
    failures = [f"{rate['case']}: wrong too often" for rate in rates if not rate["as_stated"]]
    if _by_mirroring(pairs) <= 1:
        failures.append("mirroring saved no games")
    mirrored = 2 * variance(_scores(pairs)) * (1.96 / (expected_score(10) - 0.5)) ** 2
    return {
        "ours": round(mirrored),
        "baseline": round(mirrored * _by_mirroring(pairs)),
        "ratio": round(1 / _by_mirroring(pairs), 2),
        "elo": round(real.estimate.elo),
        "error": round(real.estimate.error),
        "games": real.games,
        "fewer_games": savings,
        "wrong": round(fmean([rate["wrong"] for rate in rates]), 4),
        "error_rates": rates,
        "failures": failures,
    }


def _scores(pairs: Sequence[Pair]) -> list[float]:
    return [(one.halves + other.halves) / 4 for one, other in pairs]


def _spread(values: Sequence[float]) -> float:
    mean = fmean(values)
    return fmean([(value - mean) ** 2 for value in values])


def _by_mirroring(pairs: Sequence[Pair]) -> float:
    """Each half alone is an ordinary game, and two unrelated ones would have half its variance."""
    single = _spread([half.halves / 2 for pair in pairs for half in pair])
    return single / 2 / _spread(_scores(pairs))


def _by_points(pairs: Sequence[Pair]) -> float:
    """Against unmirrored wins. The games needed go as the variance over the lead squared."""
    leads = [one.lead + other.lead for one, other in pairs]
    scores = _scores(pairs)
    by_points = fmean(leads) ** 2 / _spread(leads)
    by_wins = (fmean(scores) - 0.5) ** 2 / _spread(scores)
    return _by_mirroring(pairs) * by_points / max(by_wins, 1e-12)


def _error_rates(shapes: dict[str, Sequence[float]], tests: int, seed: int) -> list[dict[str, Any]]:
    test, rates = DEFAULT_TEST, []
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for name, shape in shapes.items():
            for elo, right, stated in (
                (test.elo0, "not better", test.alpha),
                (test.elo1, "better", test.beta),
            ):
                seeds = [f"{seed}/{name}/{elo}/{number}" for number in range(tests)]
                ends = list(pool.map(partial(simulate, tilted(shape, elo)), seeds, chunksize=50))
                wrong = fmean([verdict != right for verdict, _ in ends])
                standard_error = sqrt(stated * (1 - stated) / tests)
                rates.append(
                    {
                        "case": f"{name}, {elo:g} Elo ahead",
                        "stated": stated,
                        "wrong": round(wrong, 4),
                        "error": round(1.96 * standard_error, 4),
                        "mean_games": round(fmean([games for _, games in ends])),
                        "as_stated": wrong <= stated + 3 * standard_error,
                    }
                )
    return rates


def tilted(shape: Sequence[float], elo: float) -> list[float]:
    """The distribution of pairs that is nearest to `shape`, among those with that lead."""
    low, high = -50.0, 50.0
    for _ in range(60):
        tilt = (low + high) / 2
        weights = [share * exp(tilt * score) for share, score in zip(shape, _SCORES, strict=True)]
        low, high = (tilt, high) if fmean(_SCORES, weights) < expected_score(elo) else (low, tilt)
    return weights


def simulate(weights: Sequence[float], seed: str) -> tuple[Verdict, int]:
    """The default test's verdict on pairs drawn with those weights, and the games that it took."""
    luck, counts = Random(seed), [0] * len(weights)
    (lower, upper), pairs = DEFAULT_TEST.bounds, 0
    while lower < (llr := _llr(tuple(counts))) < upper and pairs < DEFAULT_MAX_GAMES // 2:
        # `compare` asks after every pair. Here that is put off while no bound is within reach.
        more = max(1, int(min(llr - lower, upper - llr) * _pairs_to_move_by_one(counts)))
        for outcome in luck.choices(range(len(weights)), weights, k=more):
            counts[outcome] += 1
        pairs += more
    return DEFAULT_TEST.verdict(counts), 2 * pairs


_llr = lru_cache(1 << 16)(DEFAULT_TEST.llr)


def _pairs_to_move_by_one(counts: Sequence[int]) -> float:
    """How many pairs, all won or all lost, would shift the log-likelihood ratio by about 1."""
    spread = fmean([(score - 0.5) ** 2 for score in _SCORES], counts) if sum(counts) > 20 else 0
    return 2 * spread / (expected_score(DEFAULT_TEST.elo1) - expected_score(DEFAULT_TEST.elo0))
