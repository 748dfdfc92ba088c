"""How many fewer games the ladder's pairing needs than random pairing, to rank bots as well."""

from collections.abc import Callable, Sequence
from math import log
from random import Random
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray

from arena.league.pairing import Candidate, pair

Pairing = Callable[[Sequence[Candidate], Random], Sequence[Sequence[str]]]

SPREAD = 400
"""The standard deviation of the true ratings, in Elo: about the sample bots' in `partnership`."""
OTHER_SPREADS = (100, 200, 600)
GAMES_A_MATCH = 4
ROUNDS = 50
"""Of the ladder's pairing. A round has a match for every two bots, and then a new fit."""

_LOG_ODDS = log(10) / 400
_PRIOR_ELO = 400


def run(
    bots: Annotated[int, typer.Option(min=10)] = 100,
    fields: Annotated[int, typer.Option(min=6, help="How many fields of bots to simulate.")] = 24,
    seed: int = 1,
) -> dict[str, Any]:
    """Rank simulated bots of known strength, and count the pairs that are in the wrong order.

    `ours` is the games that each bot plays, and `baseline` those that random pairing needs to get
    as few pairs wrong. Both are for a spread of 400 Elo; `spreads` has others, from fewer fields.
    """
    others = [_saving(bots, spread, fields // 3, seed) for spread in OTHER_SPREADS]
    return {**_saving(bots, SPREAD, fields, seed), "spreads": others}


def _saving(bots: int, spread: int, fields: int, seed: int) -> dict[str, Any]:
    rng = np.random.default_rng([seed, spread])
    truths = rng.normal(0, spread * _LOG_ODDS, (fields, bots))
    ours = np.array([_wrong_pairs(truth, _by_policy, ROUNDS, ROUNDS, rng)[0] for truth in truths])
    step, most = ROUNDS // 2, 5 * ROUNDS
    theirs = np.array([_wrong_pairs(truth, _at_random, most, step, rng) for truth in truths])

    def ratio(chosen: NDArray[np.intp]) -> float:
        # Wrong pairs fall as a power of the games, so a line through the logarithms reads it off.
        rounds = np.arange(step, most + 1, step)
        line = np.polyfit(np.log(theirs[chosen].mean(0)), np.log(rounds), 1)
        return float(np.exp(np.polyval(line, np.log(ours[chosen].mean())))) / ROUNDS

    again = [ratio(rng.integers(fields, size=fields)) for _ in range(200)]
    found, games = ratio(np.arange(fields)), ROUNDS * GAMES_A_MATCH
    return {
        "ours": games,
        "baseline": round(games * found),
        "ratio": round(found, 2),
        "interval": np.percentile(again, [2.5, 97.5]).round(2).tolist(),
        "spread": spread,
        "wrong_pairs": round(float(ours.mean()), 4),
    }


def _by_policy(bots: Sequence[Candidate], rng: Random) -> Sequence[Sequence[str]]:
    """There are tables for half of the bots at a time, so the policy also chooses who plays."""
    return pair(bots, 2, rng, most=len(bots) // 4)


def _at_random(bots: Sequence[Candidate], rng: Random) -> Sequence[Sequence[str]]:
    names = rng.sample([bot.bot for bot in bots], len(bots) // 4 * 2)
    return list(zip(names[::2], names[1::2], strict=True))


def _wrong_pairs(
    truth: NDArray[np.float64], pairing: Pairing, rounds: int, step: int, rng: np.random.Generator
) -> list[float]:
    """The share of pairs that the fit has in the wrong order, after every `step` rounds."""
    count, chance = len(truth), Random(int(rng.integers(1 << 32)))
    wins, rating = np.zeros((count, count)), np.zeros(count)
    error = np.full(count, _PRIOR_ELO * _LOG_ODDS)
    recent: list[tuple[tuple[str, ...], ...]] = [()] * count
    last, pairings, wrong = [0] * count, 0, []
    for number in range(1, rounds + 1):
        for _ in range(2):
            elos, errors = (rating / _LOG_ODDS).tolist(), (1.96 * error / _LOG_ODDS).tolist()
            bots = [
                Candidate(str(i), elos[i], errors[i], waited=pairings - last[i], recent=recent[i])
                for i in range(count)
            ]
            for party in pairing(bots, chance):
                one, other = map(int, party)
                won = rng.binomial(GAMES_A_MATCH, 1 / (1 + np.exp(truth[other] - truth[one])))
                pairings += 1
                for bot, opponent, score in (one, other, won), (other, one, GAMES_A_MATCH - won):
                    wins[bot, opponent] += score
                    recent[bot], last[bot] = ((str(opponent),), *recent[bot][:4]), pairings
        if pairing is _by_policy or number % step == 0:
            rating, error = _fit(wins, rating)
        if number % step == 0:
            crossed = np.subtract.outer(rating, rating) * np.subtract.outer(truth, truth) < 0
            wrong.append(float(crossed.sum()) / (count * (count - 1)))
    return wrong


def _fit(
    wins: NDArray[np.float64], rating: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Bradley-Terry on a table of wins, from the last ratings: a run has thousands of fits."""
    games, prior = wins + wins.T, (_PRIOR_ELO * _LOG_ODDS) ** -2
    while True:
        chance = 1 / (1 + np.exp(-np.subtract.outer(rating, rating)))
        weight = games * chance * (1 - chance)
        covariance = np.linalg.inv(np.diag(weight.sum(1) + prior) - weight)
        move = covariance @ ((wins - games * chance).sum(1) - prior * rating)
        rating = rating + move / max(1, np.abs(move).max())
        if np.abs(move).max() < 0.02:
            return rating, np.sqrt(np.diag(covariance) - covariance.mean())
