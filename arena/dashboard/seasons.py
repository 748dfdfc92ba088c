"""A season: its standings, its cross-table and its fixtures."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from google.protobuf.message import Message

from arena.dashboard.pages import page
from arena.dashboard.paging import Pager, link, number, pager
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.errors import NotFound
from arena.service.season import history, seasons
from arena.service.viewing import matches, watching
from arena.store import Season, Store
from arena.v1 import formats_pb2, seasons_pb2
from arena.wire.plain import plain

_LINES, _TIES, _CROSSED, _FIXTURES, _VOIDS = 200, 60, 16, 50, 20
"""How many of each a page has."""
_MATCHES, _TREE_ROUNDS = 3, 4


@page("/seasons/{season:name}", "season.html", current=True)
async def standings(visit: Visit) -> Data:
    store, season = visit.store, await visit.store.seasons.named(visit.path["season"])
    report = await seasons.show(store, season.name)
    luck = {line.bot: line.luck for line in report.standings if line.HasField("luck")}
    lines = pager(visit, len(report.standings), _LINES)
    places = [plain(line) for line in lines.of(report.standings)]
    stages = [_stage(visit, stage, lines) for stage in report.stages]
    voids = await store.amendments.voids_in(season.id)
    of_voids = pager(visit, len(voids), _VOIDS, "voids")
    voided = [await store.seasons.fixture(void.match) for void in of_voids.of(voids)]
    return {
        "season": await heading(visit.store, season, report),
        "playing": await watching.in_play(store, most=_MATCHES, season=season.id),
        "standings": places,
        "stages": stages,
        "unplayed": await _unplayed(store, stages),
        "standing_pages": lines,
        "luck": luck,
        "voids": [plain(each) for each in await matches.reports(store, voided)],
        "void_pages": of_voids,
    }


@page("/seasons/{season:name}/cross-table", "cross_table.html", current=True)
async def cross_table(visit: Visit) -> Data:
    season = await visit.store.seasons.named(visit.path["season"])
    report = await seasons.show(visit.store, season.name)
    order = [line.bot for line in report.standings]
    down, across = (pager(visit, len(order), _CROSSED, way) for way in ("rows", "columns"))
    rows, columns = down.of(order), across.of(order)
    return {
        "season": await heading(visit.store, season, report),
        "rows": rows,
        "columns": columns,
        "points": await history.cross_table(visit.store, season, rows, columns),
        "row_pages": down,
        "column_pages": across,
    }


@page("/seasons/{season:name}/fixtures", "fixtures.html", current=True)
async def fixtures(visit: Visit) -> Data:
    store, season = visit.store, await visit.store.seasons.named(visit.path["season"])
    counts, name = await store.seasons.counts(season), visit.query.get("bot", "").strip()
    # While it is being played, it opens about where the play is.
    playing = counts.settled // _FIXTURES * _FIXTURES if counts.settled < counts.written else 0
    first = number(visit, "from", 1 if name else playing + 1)
    bot, found = await _entrant(store, season, name), history.FixturePage([], None)
    if bot or not name:
        found = await history.fixtures_from(store, season, first, _FIXTURES, bot)
    last = found.next - 1 if found.next else counts.written
    back = link(visit, "from", 1 if name else max(min(first, last + 1) - _FIXTURES, 1))
    onward = link(visit, "from", found.next) if found.next else ""
    pages = Pager(min(first, last + 1), last, counts.written, back if first > 1 else "", onward)
    return {
        "season": await heading(store, season, await seasons.summary(store, season)),
        "bot": name,
        "fixtures": [plain(each) for each in await matches.reports(store, found.fixtures)],
        "fixture_pages": pages,
    }


async def summaries(store: Store, some: Iterable[Season]) -> list[Data]:
    return [await heading(store, season, await seasons.summary(store, season)) for season in some]


async def _entrant(store: Store, season: Season, name: str) -> str:
    """Its id. A bot of another league is answered as one that does not exist."""
    with suppress(NotFound):
        if name and (id := (await store.bots.named(name)).id) in season.bots:
            return id
    return ""


async def heading(store: Store, season: Season, report: seasons_pb2.Season) -> Data:
    """This empties the report's tables, which are long."""
    tables = ("standings", "stages", "entries")
    for table in tables:
        del getattr(report, table)[:]
    facts = {name: value for name, value in plain(report).items() if name not in tables}
    return facts | {
        "title": season.format.title,
        "bots": len(season.bots),
        "by_invitation": bool(season.named),
        "deadline_passed": season.deadline is not None and await store.now() > season.deadline,
    }


async def _unplayed(store: Store, stages: Sequence[Data]) -> dict[str, str]:
    """The matches of their brackets that were not played out, and in what way."""
    rounds = (round for stage in stages for round in (*stage["bracket"], *stage["earlier"]))
    ids = [id for round in rounds for tie in round["ties"] for id in tie["matches"]]
    return {
        id: "walkover" if result.walkover else "forfeit"
        for id, result in (await store.results.find(ids)).items()
        if any(result.forfeits)
    }


def _stage(visit: Visit, stage: formats_pb2.Stage, lines: Pager) -> Data:
    """The last rounds of a bracket make a tree. The earlier would be too tall, and are a list."""
    early = [
        (round.name, [tie for tie in round.ties if tie.matches])
        for round in reversed(stage.bracket[:-_TREE_ROUNDS])
    ]
    ties = pager(visit, sum(len(each) for _, each in early), _TIES, "ties")
    groups = ((group.name, group.lines) for group in stage.groups)
    return {
        "name": stage.name,
        "groups": [{"name": name, "lines": some} for name, some in _on_page(groups, lines)],
        "byes": [plain(bye) for bye in stage.byes],
        "bracket": [plain(round) for round in stage.bracket[-_TREE_ROUNDS:]],
        "earlier": [{"name": name, "ties": some} for name, some in _on_page(early, ties)],
        "tie_pages": ties,
    }


def _on_page(
    lists: Iterable[tuple[str, Sequence[Message]]], page: Pager
) -> Iterator[tuple[str, list[Data]]]:
    """Named lists are paged as if they were one."""
    passed = 0
    for name, items in lists:
        if some := items[max(page.first - 1 - passed, 0) : max(page.last - passed, 0)]:
            yield name, [plain(item) for item in some]
        passed += len(items)


ROUTES = [route for each in (standings, cross_table, fixtures) for route in each.routes()]
