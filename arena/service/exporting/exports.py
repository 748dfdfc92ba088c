"""A season's results, and the archive from which anybody can work them out again."""

from collections.abc import AsyncIterator, Mapping

from msgspec import UNSET, Raw

from arena.errors import Refused, quoted
from arena.files.season_archive import (
    NO_RECORD,
    ArchivedMatch,
    ArchiveWriter,
    PublishedStandings,
    SeasonHeading,
)
from arena.match import seal, settings_of, unseal
from arena.service.access import ORGANISER
from arena.service.rating import ratings
from arena.service.rating.folding import SETTLED, VOID
from arena.service.season import seasons
from arena.service.season.history import LedgerRow, ledger, read_history
from arena.service.viewing.renaming import with_names
from arena.store import Caller, Season, Store
from arena.store.seasons import FixtureCounts
from arena.v1 import exports_pb2

_MATCHES_BETWEEN_CHECKS = 100


async def results(store: Store, name: str, caller: Caller | None) -> exports_pb2.GetResultsResponse:
    season = await store.seasons.named(name)
    # The standings first, so that the ratings of a season that is called finished are final.
    report = await seasons.show(store, season.name)
    ladder = await ratings.season_ladder(store, season, exact=caller == ORGANISER)
    return exports_pb2.GetResultsResponse(season=report, ratings=ladder.rungs)


async def archive(store: Store, name: str) -> AsyncIterator[bytes]:
    """Its lines. The standings are the published ones, so the season must stand still meanwhile."""
    season = await store.seasons.named(name)
    if not season.bots:
        raise Refused(f"{quoted(season.name)} has not begun, so there is nothing to archive")
    counts = await store.seasons.counts(season)
    await _require_still(store, season, counts)
    heading, writer = await _heading(store, season, counts), ArchiveWriter()
    table = PublishedStandings(
        season.format.report(season.field, await read_history(store, season))
    )
    yield writer.start(heading)
    async for row in ledger(store, season):
        if row.fixture.number % _MATCHES_BETWEEN_CHECKS == 0:
            await _require_still(store, season, counts)
        yield writer.line(await _archived(store, season, row, heading.names))
    await _require_still(store, season, counts)
    yield writer.end(table)


async def _require_still(store: Store, season: Season, counts: FixtureCounts) -> None:
    totals = await store.projections.totals(season.id, [SETTLED, VOID])
    now = await store.seasons.counts(season)
    if (
        (totals[SETTLED], totals[VOID]) != (counts.settled, counts.voids)
        or now._replace(open=counts.open) != counts
        or await store.seasons.get(season.id) != season
    ):
        raise Refused(
            f"{quoted(season.name)} is still changing: archive it when it has finished, "
            "or pause it and let its matches end"
        )


async def _heading(store: Store, season: Season, counts: FixtureCounts) -> SeasonHeading:
    finished = await seasons.is_finished(store, season)
    entries = {bot: season.entries[bot] for bot in season.bots if bot in season.entries}
    return SeasonHeading(
        id=season.id,
        name=season.name,
        league=await store.leagues.name(season.league),
        state="finished" if finished else season.halted or "playing",
        games=season.games,
        format=season.format,
        names=await store.bots.names(season.with_house(season.bots)),
        bots=season.bots,
        house=season.house,
        frozen={bot: entry.label for bot, entry in entries.items() if entry.hash},
        withdrawn=tuple(each for each in season.withdrawn.items() if each[0] in season.bots),
        qualified=season.qualified,
        fixtures=counts.written,
        by_points=True if season.rank_by == "points" else UNSET,
        **settings_of(season),
    )


async def _archived(
    store: Store, season: Season, row: LedgerRow, names: Mapping[str, str]
) -> ArchivedMatch:
    fixture, result, void = row
    data, renamed = await store.matches.record(fixture.match) if result else None, False
    if data:
        # The name that a bot had may be that of somebody who has since been erased.
        record, _ = unseal(data)
        present = with_names(record, [names[bot] for bot in fixture.bots])
        if renamed := present != record:
            data = seal(present).data
    entrants = fixture.bots[: season.field.per_match]
    return ArchivedMatch(
        fixture.match,
        fixture.round,
        entrants,
        fixture.replays,
        result,
        void,
        renamed,
        Raw(data) if data else NO_RECORD,
    )
