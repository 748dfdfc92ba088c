"""The Elo scale, and the running ratings of a league's ladder."""

from itertools import combinations
from math import log, log10, tanh

from msgspec import Struct

from arena.league.results import Entrant, GameResult, Result

K = 16
"""The most that one game can move a rating."""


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
    return (1 + tanh(lead * log(10) / 800)) / 2


def elo_lead(score: float) -> float:
    """The inverse of `expected_score`."""
    return 400 * log10(score / (1 - score))


def elo_change(rating: float, opponent: float, score: float, k: float = K) -> float:
    """How far a rating moves after a game with this score: 1, ½ or 0."""
    return k * (score - expected_score(rating - opponent))


def rate(ladder: dict[str, BotRatings], result: Result) -> None:
    """Move the ratings of the result's bots, game by game, adding any that are not on the ladder.

    A result with no rated game changes nothing, and adds nobody.
    """
    games = [game for game in result.games if game.rated]
    if not games:
        return
    ratings = [_rating_before(ladder, entrant) for entrant in result.entrants]
    for game in games:
        ratings = _ratings_after(game, ratings)
    for entrant, rating in zip(result.entrants, ratings, strict=True):
        entry = ladder.setdefault(entrant.bot, BotRatings(entrant.version, result.began, {}))
        entry.versions[entrant.version] = rating
        if result.began >= entry.since:
            entry.current, entry.since = entrant.version, result.began


def _rating_before(ladder: dict[str, BotRatings], entrant: Entrant) -> Rating:
    entry = ladder.get(entrant.bot)
    if entry is None:
        return Rating()
    return entry.versions.get(entrant.version, Rating(entry.versions[entry.current].elo))


def _ratings_after(game: GameResult, before: list[Rating]) -> list[Rating]:
    """Every pairing is judged by the ratings before the game, so their order cannot matter."""
    k = K / (len(before) - 1)
    elos = [rating.elo for rating in before]
    for side, opponent in combinations(range(len(before)), 2):
        change = elo_change(before[side].elo, before[opponent].elo, game.outcome(side, opponent), k)
        elos[side] += change
        elos[opponent] -= change
    return [Rating(elo, rating.games + 1) for elo, rating in zip(elos, before, strict=True)]
