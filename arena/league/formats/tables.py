"""The tables of a part of a season."""

from collections.abc import Callable, Collection, Iterable
from itertools import groupby

from msgspec.structs import replace

from arena.league.formats.values import Line, Meeting
from arena.league.table import Standing, head_to_head, standings, tally

Rank = tuple[float, ...]
"""Lower is better."""


def table_of(bots: Iterable[str], meetings: Iterable[Meeting]) -> list[Standing]:
    """The standings of these meetings alone."""
    results = [meeting.result for meeting in meetings if meeting.result]
    return standings(list(bots), tally(*results), head_to_head(*results))


def ranked(table: Iterable[Standing], rank: Callable[[Standing], Rank]) -> tuple[Standing, ...]:
    """In a new order, with new places. Equal ranks share a place."""
    placed: list[Standing] = []
    for _, sharing in groupby(sorted(table, key=rank), key=rank):
        place = len(placed) + 1
        placed.extend(replace(each, place=place) for each in sharing)
    return tuple(placed)


def withdrawn_last(table: Iterable[Standing], withdrawn: Collection[str]) -> tuple[Standing, ...]:
    return ranked(table, lambda each: (each.bot in withdrawn, each.place))


def line(standing: Standing, withdrawn: Collection[str], tie_break: float = 0.0) -> Line:
    return Line(standing, "withdrawn" if standing.bot in withdrawn else "", tie_break)
