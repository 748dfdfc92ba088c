"""What the formats share: the standings of a part of a season, no-shows, and who sits first."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import groupby

from msgspec.structs import replace

from arena.league.formats.values import Field, Line, Meeting
from arena.league.standings import Standing, head_to_head, standings, tally

Rank = tuple[float, ...]
"""Lower is better."""


def table_of(field: Field, meetings: Iterable[Meeting]) -> list[Standing]:
    """The standings of these meetings alone."""
    results = [meeting.result for meeting in meetings if meeting.result]
    return standings(field.bots, tally(*results, scored_by=field.scored_by), head_to_head(*results))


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


def no_shows(meetings: Iterable[Meeting]) -> set[str]:
    """The bots that have lost by walkover, and have come to no match that counts.

    To win a walkover is to have come. A bye, or a match that is void or set aside, says nothing.
    """
    absent: set[str] = set()
    present: set[str] = set()
    for meeting in meetings:
        for game in meeting.result.games if meeting.result else ():
            for at, bot in enumerate(meeting.bots):
                (absent if game.last(at) and not game.deals else present).add(bot)
    return absent - present


def is_no_show(standing: Standing) -> bool:
    """The same, for a format that keeps only totals: it has lost, with no score and no fault."""
    came = standing.won or standing.drawn or standing.faults or standing.score_difference
    return bool(standing.lost) and not came


def seat_balance(meetings: Iterable[Meeting]) -> Counter[str]:
    """How many more times each bot has sat first than second."""
    balance: Counter[str] = Counter()
    for meeting in meetings:
        first, second = meeting.bots
        balance[first] += 1
        balance[second] -= 1
    return balance


def seated(higher: str, lower: str, balance: Counter[str], turn: int) -> tuple[str, str]:
    """First the one that has sat first less. If neither has, the higher on even turns."""
    pair = (lower, higher) if turn % 2 else (higher, lower)
    return pair if balance[pair[0]] <= balance[pair[1]] else (pair[1], pair[0])
