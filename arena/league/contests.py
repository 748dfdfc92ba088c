"""A result as the ratings see it: each rated game, as meetings of two sides."""

from collections.abc import Iterator
from itertools import combinations, filterfalse
from typing import NamedTuple

from arena.league.results import GameResult, Result


class Contest(NamedTuple):
    """Two sides in one game. Each is one entrant or two partners, by their indices.

    A side is as strong as the mean of its entrants.
    """

    game: int
    """From 0."""
    ours: tuple[int, ...]
    theirs: tuple[int, ...]
    score: float
    """Ours: 1, ½ or 0."""


def contests(result: Result) -> Iterator[Contest]:
    """A game gives one for every two of its sides."""
    for number, game in enumerate(result.games):
        if result.rated and game.rated:
            yield from contests_in(game, number)


def contests_in(game: GameResult, number: int) -> Iterator[Contest]:
    """Those of one game, whether or not it is rated."""
    for ours, theirs in _opposing_sides(game):
        yield Contest(number, ours, theirs, game.outcome(ours[0], theirs[0]))


def contest_weight(sides: int) -> float:
    """It is 1 with two sides. With more, a side's contests are alike, so each tells less."""
    return 3 / (sides + 1)


def _opposing_sides(game: GameResult) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    entrants = range(len(game.places))
    if not game.sides:
        yield from combinations([(entrant,) for entrant in entrants], 2)
        return
    theirs = game.opponents(0)
    ours = game.opponents(theirs[0])
    if not any(map(game.last, entrants)):
        yield ours, theirs
        return
    # A forfeit says nothing of the offender's partner, who is left out.
    for side, other in ((ours, theirs), (theirs, ours)):
        offenders, wronged = tuple(filter(game.last, side)), tuple(filterfalse(game.last, other))
        if offenders and wronged:
            yield offenders, wronged
