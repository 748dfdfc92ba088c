"""A result as the ratings see it: each rated game, as meetings of two sides."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from arena.league.results import Result


class Contest(NamedTuple):
    """Two sides in one game. Each is one entrant or two partners, by their indices."""

    game: int
    """From 0."""
    ours: tuple[int, ...]
    theirs: tuple[int, ...]
    score: float
    """Ours: 1, ½ or 0."""


def contests(result: Result) -> Iterator[Contest]:
    """A game of three sides gives three."""
    for number, game in enumerate(result.games):
        if game.rated:
            for side, opponent in combinations(range(len(result.entrants)), 2):
                yield Contest(number, (side,), (opponent,), game.outcome(side, opponent))
