"""How a season has gone: its fixtures, its cross-table, and what its format is told of them."""

from collections.abc import AsyncIterator, Iterable, Sequence, Set
from typing import NamedTuple

from arena.league import Result, Void, standings, tied
from arena.league.formats import History, Meeting
from arena.league.standings import whole_win
from arena.store import Fixture, Season, Store

_MOST_SEARCHED = 10_000


class LedgerRow(NamedTuple):
    fixture: Fixture
    result: Result | None
    void: Void | None


async def ledger(
    store: Store, season: Season, only: Set[str] | None = None
) -> AsyncIterator[LedgerRow]:
    """In the order in which its fixtures were written. It is read from the log, and never lags.

    It has every fixture, or those with one of the bots in `only`.
    """
    counts = await store.seasons.counts(season)
    async for page in store.seasons.pages(season.id, range(1, counts.written + 1)):
        fixtures = [each for each in page if only is None or not only.isdisjoint(each.bots)]
        matches = [fixture.match for fixture in fixtures]
        results = await store.results.find(matches)
        voids = await store.amendments.of(Void, matches if counts.voids else [])
        for fixture in fixtures:
            yield LedgerRow(fixture, results.get(fixture.match), voids.get(fixture.match))


async def read_history(store: Store, season: Season) -> History:
    """Only the part that its format reads. Meetings come from the log, and never lag behind it."""
    history = History(withdrawn=frozenset(season.withdrawn), qualified=season.qualified)
    if season.format.follows_results:
        rows = [row async for row in ledger(store, season)]
        return history._replace(meetings=_meetings(season, rows))
    totals = await store.projections.totals(season.id)
    versus = await store.projections.versus(season.id, tied(season.bots, totals))
    return history._replace(standings=standings(season.bots, totals, versus))


async def read_for_report(store: Store, season: Season) -> History:
    """It reads no result if the running totals will do. They lag, so draw nothing from it."""
    if not (season.format.follows_results and season.format.reports_from_totals):
        return await read_history(store, season)
    pages = store.seasons.pages(season.id, range(1, await store.seasons.written(season) + 1))
    rows = [LedgerRow(each, None, None) async for page in pages for each in page]
    totals = await store.projections.totals(season.id)
    table = standings(season.bots, totals, {})
    return History(
        meetings=_meetings(season, rows),
        standings=table,
        games=season.games if any(each.won + each.drawn + each.lost for each in table) else 0,
        withdrawn=frozenset(season.withdrawn),
    )


def _meetings(season: Season, rows: Iterable[LedgerRow]) -> list[Meeting]:
    meetings: list[Meeting] = []
    position: dict[str, int] = {}
    per_match = season.field.per_match
    for fixture, result, void in rows:
        match, bots, counted = fixture.match, fixture.bots[:per_match], None if void else result
        at = position[match] = position.get(fixture.replays, len(meetings))
        meetings[at : at + 1] = [Meeting(match, fixture.round, bots, result is not None, counted)]
    return meetings


class FixturePage(NamedTuple):
    fixtures: list[Fixture]
    next: int | None
    """The number from which to go on, unless that was the last."""


async def cross_table(
    store: Store, season: Season, rows: Sequence[str], columns: Sequence[str]
) -> list[list[tuple[float, float] | None]]:
    """The points that each row's bot took from each column's, and gave it. Bots are by name."""
    ours, theirs = [
        [bot.id for bot in await store.bots.named_many(each)] for each in (rows, columns)
    ]
    points = await store.projections.between(season.id, ours, theirs)
    win = whole_win(season.rules.sides - 1)
    scores = [[(points[a, b] / win, points[b, a] / win) for b in theirs] for a in ours]
    return [[score if any(score) else None for score in row] for row in scores]


async def fixtures_from(
    store: Store, season: Season, first: int, most: int, bot: str = ""
) -> FixturePage:
    """All, or those of the bot with that id. A long search stops short, and says where."""
    written = await store.seasons.written(season)
    end, found = min(written + 1, first + (_MOST_SEARCHED if bot else most)), []
    async for some in store.seasons.pages(season.id, range(first, end)):
        found += [fixture for fixture in some if not bot or bot in fixture.bots]
        if len(found) > most:
            return FixturePage(found[:most], found[most].number)
    return FixturePage(found, end if end <= written else None)
