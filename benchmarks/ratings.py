"""Whether the ladder's intervals cover the truth, in simulated leagues; and how long a fit takes.

A game is settled by its cards and its play, both drawn at random, so that each side wins exactly as
often as its true rating says. The results then go through the real evidence and the real fit.
"""

import time
from collections.abc import Iterator
from itertools import combinations
from math import sqrt
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray
from scipy.special import expit, log_ndtr, ndtr, ndtri

from arena.games.rules import Rules, Spec, places_by
from arena.league import Entrant, GameResult, Luck, Result
from arena.league.bradley_terry import Floats
from arena.league.elo import ELO
from arena.league.evidence import UNITS, Evidence, PointsEvidence
from arena.league.fit import fit
from arena.league.fit_points import fit_points
from arena.rules import GAMES

_CARDS = 0.7
"""The share of a game's variance that is dealt."""
_PARTNERS = ((0, 0, 1, 1), (0, 1, 0, 1), (0, 1, 1, 0))
_LIMIT_SECONDS = 2
_PACE, _SWING = 110, 250
"""The mean and the standard deviation of a side's points in a deal, about as in `partnership`."""


class Case(NamedTuple):
    entrants: int = 2
    games: int = 2
    matches: int = 40
    """Of each bot."""
    spread: float = 150
    """The standard deviation of the true ratings."""
    mirrored: bool = False
    luck: bool = False
    mixed: bool = False
    points: Literal["", "deals", "returns"] = ""
    """If it is ranked by points, how its games are scored. Its spread is then in points."""


CASES = {
    "team": Case(),
    # The house is half of each side, which brings the sides closer.
    "house": Case(spread=75),
    "mixed": Case(4, 3, mixed=True),
    "three-handed": Case(3, 3),
    "mirrored": Case(mirrored=True),
    "mirrored mixed": Case(4, 6, mirrored=True, mixed=True),
    "mirrored three-handed": Case(3, 3, mirrored=True),
    "luck": Case(luck=True),
    "luck, mixed": Case(4, 3, luck=True, mixed=True),
    "luck, three-handed": Case(3, 3, luck=True),
    "luck, unequal bots": Case(spread=300, luck=True),
    "few matches": Case(games=10, matches=8),
    "four": Case(4, 4),
    "four, mirrored, luck": Case(4, 4, mirrored=True, luck=True),
    "six": Case(6, 6),
    "six, few matches": Case(6, 6, matches=8),
    "sixteen": Case(16, 4, matches=8),
    "points": Case(spread=30, points="deals"),
    "points, mirrored, luck": Case(spread=30, mirrored=True, luck=True, points="deals"),
    "points, unequal bots": Case(spread=150, luck=True, points="deals"),
    "points, mixed": Case(4, 6, 15, 30, mirrored=True, mixed=True, points="deals"),
    "points, three-handed": Case(3, 3, spread=30, mirrored=True, points="deals"),
    "points, few matches": Case(games=10, matches=3, spread=30, points="deals"),
    "returns": Case(games=10, matches=10, spread=1, points="returns"),
    "returns, six, mirrored": Case(6, 6, 20, 1, mirrored=True, points="returns"),
}


def run(
    bots: Annotated[int, typer.Option(min=4, help="In each simulated league.")] = 40,
    leagues: Annotated[int, typer.Option(min=1, help="For each case.")] = 40,
    seed: int = 1,
) -> dict[str, Any]:
    """`ours` is the seconds for a fit of 1,000 bots that have all met; `baseline` the limit."""
    cases = {name: coverage(case, bots, leagues, seed) for name, case in CASES.items()}
    evidence = _all_met(1_000, np.random.default_rng(seed))
    start = time.perf_counter()
    fit(evidence)
    seconds = time.perf_counter() - start
    failures = [name for name, case in cases.items() if not 0.93 <= case.covered <= 0.97]
    return {
        "ours": round(seconds, 3),
        "baseline": _LIMIT_SECONDS,
        "ratio": round(seconds / _LIMIT_SECONDS, 3),
        "intervals_a_case": bots * leagues,
        "cases": {name: case._asdict() for name, case in cases.items()},
        "failures": failures + ["the fit is too slow"] * (seconds > _LIMIT_SECONDS),
    }


class Coverage(NamedTuple):
    covered: float
    error: float
    """The median."""


def coverage(case: Case, bots: int, leagues: int, seed: int) -> Coverage:
    rng, hits, errors = np.random.default_rng(seed), [], []
    for _ in range(leagues):
        truth, evidence = simulate(case, bots, rng)
        if isinstance(evidence, PointsEvidence):
            fitted = fit_points(evidence, evidence.rules).items()
            rows = [(int(bot), each.mean, each.error, each.in_field) for bot, each in fitted]
        else:
            rows = [(int(each.bot), each.elo, each.error, each.in_field) for each in fit(evidence)]
        ids, ratings, widths, in_field = map(np.array, zip(*rows, strict=True))
        misses = ratings - truth[ids]
        errors += widths.tolist()
        hits += (abs(misses - misses[in_field].mean()) <= widths).tolist()
    return Coverage(round(float(np.mean(hits)), 3), round(float(np.median(errors)), 2))


def simulate(case: Case, bots: int, rng: np.random.Generator) -> tuple[Floats, Evidence]:
    """The true ratings of a league, and what its matches show."""
    truth, evidence = rng.normal(0, case.spread, bots), Evidence()
    rounds = rng.permuted(np.tile(np.arange(bots), (case.matches, 1)), axis=1)
    parties = rounds[:, : bots - bots % case.entrants].reshape(-1, case.entrants)
    if case.points:
        return truth, _scored(case, parties, truth, rng)
    play = _two_sides if case.entrants == 2 or case.mixed else _many_sides
    places, luck = play(case, truth[parties] / ELO, rng)
    for result, lucky in _results(case, parties.tolist(), places.tolist(), luck.tolist()):
        evidence.add(result, lucky if case.luck else None)
    return truth, evidence


def _all_met(bots: int, rng: np.random.Generator) -> Evidence:
    """A match of two games for every pair. Each copies the sums of a real one with its score."""
    evidence = simulate(Case(matches=1), bots, rng)[1]
    ids, truth = sorted(evidence.versions), rng.normal(0, Case().spread, bots)
    by_wins = {sums[2] // UNITS: sums for sums in evidence.sums.values()}
    wins = rng.binomial(2, expit((truth[:, None] - truth) / ELO)).tolist()
    pairs = combinations(range(bots), 2)
    sums = {f"{ids[one]} {ids[other]}": [*by_wins[wins[one][other]]] for one, other in pairs}
    return Evidence(evidence.versions, sums)


def _two_sides(case: Case, strengths: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Places and luck, by match, game and entrant."""
    signs = 1 - 2 * np.array([_sides(case, game) or (0, 1) for game in range(case.games)])
    leads = strengths @ signs.T / (case.entrants // 2)
    cards = rng.normal(size=leads.shape)
    if case.mirrored:
        cards[:, 1::2] = -cards[:, ::2]
    won = ndtri(expit(leads)) + _with_play(cards, rng) > 0
    return np.where(won[..., None] == (signs > 0), 1, 2), _worth(cards)[..., None] * signs


def _many_sides(case: Case, strengths: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    cards = rng.normal(size=(len(strengths), case.games, case.entrants))
    if case.mirrored:
        cards = np.stack([np.roll(cards[:, 0], game, axis=1) for game in range(case.games)], axis=1)
    # With Gumbel noise, each two of them meet as Bradley and Terry would have it.
    shown = strengths[:, None] - np.log(-log_ndtr(_with_play(cards, rng)))
    places = 1 + (shown[..., None] < shown[..., None, :]).sum(axis=-1)
    each_pair = _worth((cards[..., None] - cards[..., None, :]) / sqrt(2))
    return places, each_pair.sum(axis=-1) / (case.entrants - 1)


def _scored(
    case: Case, parties: NDArray[np.intp], truth: Floats, rng: np.random.Generator
) -> PointsEvidence:
    """A side scores its strength in each deal, give or take its cards and its play.

    Games of deals end at a target, so how long they last depends on how they go.
    """
    sides = 2 if case.mixed else case.entrants
    rules: Rules = GAMES["partnership" if sides == 2 else "three-handed"]
    if case.points == "returns":
        rules = Spec(
            kind="a", name="a", base="a", seats=sides, sides=sides, worst_score=-999, best_score=999
        )
    side_of = np.array([_sides(case, game) or range(sides) for game in range(case.games)])
    members = np.eye(sides)[side_of] * sides / case.entrants
    strengths = np.einsum("me,ges->mgs", truth[parties], members)[:, :, None]
    shape = len(parties), case.games, rules.max_deals if rules.has_deals else 1, sides
    cards = rng.normal(size=shape)
    for game in range(case.games if case.mirrored else 0):
        cards[:, game] = np.roll(cards[:, game - game % sides], game % sides, axis=-1)
    if rules.has_deals:
        totals = (_PACE + strengths + _SWING * _with_play(cards, rng)).cumsum(axis=2)
        over = totals.max(axis=-1) >= GAMES["partnership"].target
        over[..., -1] = True
    else:
        # As in poker, most pots are small and a few are large.
        totals = strengths + rng.lognormal(1, 1, (*shape[:3], 1)) * _with_play(cards, rng)
        over = np.ones(shape[:3], bool)
    last = over.argmax(axis=2)
    matches, games = np.arange(len(parties))[:, None, None], np.arange(case.games)[:, None]
    at_the_end = matches, games, last[..., None], side_of
    scores, luck = totals[at_the_end], _SWING * sqrt(_CARDS) * cards.cumsum(axis=2)[at_the_end]
    evidence, zeros = PointsEvidence(rules=rules), (0,) * case.entrants
    for party, scored, ends, lucky in zip(
        *(each.tolist() for each in (parties, scores, last, luck)), strict=True
    ):
        played = tuple(
            GameResult(_places(case, each), tuple(each), end + 1, True, _sides(case, game))
            for game, (each, end) in enumerate(zip(scored, ends, strict=True))
        )
        entrants = tuple(Entrant(str(bot), "1") for bot in party)
        result = Result("", "", "", entrants, played, zeros, 0, 0, "")
        evidence.add(result, Luck("", (), lucky) if case.luck else None)
    return evidence


def _places(case: Case, scores: list[float]) -> tuple[int, ...]:
    places = places_by(scores)
    return tuple(min(place, 2) for place in places) if case.mixed else places


def _with_play(cards: Floats, rng: np.random.Generator) -> Floats:
    return sqrt(_CARDS) * cards + sqrt(1 - _CARDS) * rng.normal(size=cards.shape)


def _worth(cards: Floats) -> Floats:
    """The share of a win that they give, between equal bots."""
    return ndtr(cards * sqrt(_CARDS / (1 - _CARDS))) - 0.5


def _sides(case: Case, game: int) -> tuple[int, ...]:
    return _PARTNERS[game // (1 + case.mirrored) % 3] if case.mixed else ()


def _results(
    case: Case, parties: list[list[int]], places: list[Any], luck: list[Any]
) -> Iterator[tuple[Result, Luck]]:
    zeros = (0,) * case.entrants
    for party, placings, lucky in zip(parties, places, luck, strict=True):
        entrants = tuple(Entrant(str(bot), "1") for bot in party)
        games = tuple(
            GameResult(tuple(placing), zeros, 1, True, _sides(case, game))
            for game, placing in enumerate(placings)
        )
        yield Result("", "", "", entrants, games, zeros, 0, 0, ""), Luck("", lucky)
