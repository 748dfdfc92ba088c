"""The Elo scale, and the running ratings of a league's ladder."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from math import log, log10, tanh
from statistics import fmean

from msgspec import Struct

from arena.league.contests import Contest, contests
from arena.league.results import Entrant, Result

K = 16
"""The most that one game can move a rating."""
ELO = 400 / log(10)
"""A lead of this many points multiplies the odds of a win by e."""


class Rating(Struct, frozen=True):
    """The rating of one version of a bot, and the number of rated games that it has played."""

    elo: float = 1500.0
    games: int = 0


class BotRatings(Struct):
    """A bot's entry on a ladder."""

    current: str
    """The version that played the rated match that began last."""
    since: float
    """When that match began."""
    versions: dict[str, Rating]


def expected_score(lead: float) -> float:
    """The mean score, from 0 to 1, of a bot that is `lead` Elo above its opponent."""
    # This is 1 / (1 + 10 ** (-lead / 400)), in a form that cannot overflow.
    return (1 + tanh(lead / ELO / 2)) / 2


def elo_lead(score: float) -> float:
    """The inverse of `expected_score`."""
    return 400 * log10(score / (1 - score))


def elo_change(rating: float, opponent: float, score: float, k: float = K) -> float:
    """How far a rating moves after a game with this score: 1, ½ or 0."""
    return k * (score - expected_score(rating - opponent))


def rate(ladder: dict[str, BotRatings], result: Result) -> None:
    """Move the ratings of the result's bots, game by game, adding any that are not on the ladder.

    A bot that is in none of its contests is neither changed nor added.
    """
    games = [list(game) for _, game in groupby(contests(result), lambda contest: contest.game)]
    ratings = [rating_before(ladder, entrant) for entrant in result.entrants]
    for game in games:
        # A side is in one contest for each other side, and K is for them all.
        ratings = _ratings_after(game, ratings, K if result.mixed else K / (len(ratings) - 1))
    for rated in sorted(_entrants_of(contests(result))):
        entrant, rating = result.entrants[rated], ratings[rated]
        entry = ladder.setdefault(entrant.bot, BotRatings(entrant.version, result.began, {}))
        entry.versions[entrant.version] = rating
        if result.began >= entry.since:
            entry.current, entry.since = entrant.version, result.began


def rating_before(ladder: dict[str, BotRatings], entrant: Entrant) -> Rating:
    entry = ladder.get(entrant.bot)
    if entry is None:
        return Rating()
    return entry.versions.get(entrant.version, Rating(entry.versions[entry.current].elo))


def _entrants_of(some: Iterable[Contest]) -> set[int]:
    return {entrant for contest in some for entrant in contest.ours + contest.theirs}


def _ratings_after(game: Sequence[Contest], before: list[Rating], k: float) -> list[Rating]:
    """Every contest is judged by the ratings before the game, so their order cannot matter.

    Partners share their side's change, so that what some gain is what others lose.
    """
    elos = [rating.elo for rating in before]
    for _, ours, theirs, score in game:
        strength, against = (fmean(before[each].elo for each in side) for side in (ours, theirs))
        change = elo_change(strength, against, score, k)
        for side, gain in ((ours, change), (theirs, -change)):
            for entrant in side:
                elos[entrant] += gain / len(side)
    played = _entrants_of(game)
    return [Rating(elo, before[each].games + (each in played)) for each, elo in enumerate(elos)]
