"""Parts of a season, each of a size that does not grow with the season."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.league.table import WIN
from arena.store import Fixture, Season, Store

_PER_READ, _MOST_SEARCHED = 1_000, 10_000

Score = tuple[float, float]


class Found(NamedTuple):
    fixtures: list[Fixture]
    next: int | None
    """The number from which to go on, unless that was the last."""


async def cross_table(
    store: Store, season: Season, rows: Sequence[str], columns: Sequence[str]
) -> list[list[Score | None]]:
    """The points that each row's bot took from each column's, and gave it. Bots are by name."""
    ours, theirs = [
        [bot.id for bot in await store.bots.named_many(each)] for each in (rows, columns)
    ]
    points = await store.projections.between(season.id, ours, theirs)
    scores = [[(points[a, b] / WIN, points[b, a] / WIN) for b in theirs] for a in ours]
    return [[score if any(score) else None for score in row] for row in scores]


async def fixtures_from(
    store: Store, season: Season, first: int, most: int, bot: str = ""
) -> Found:
    """All, or those of the bot with that id. A long search stops short, and says where."""
    written = await store.seasons.written(season)
    end, found = min(written + 1, first + (_MOST_SEARCHED if bot else most)), []
    for start in range(first, end, _PER_READ):
        some = await store.seasons.fixtures(season.id, range(start, min(start + _PER_READ, end)))
        found += [fixture for fixture in some if not bot or bot in fixture.bots]
        if len(found) > most:
            return Found(found[:most], found[most].number)
    return Found(found, end if end <= written else None)
