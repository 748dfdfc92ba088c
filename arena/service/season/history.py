"""What a season's format is told of how the season has gone."""

from collections.abc import Iterable

from arena.league import standings, tied
from arena.league.formats import History, Meeting
from arena.service.season.ledger import Item, fixtures_of, ledger
from arena.store import Season, Store


async def read_history(store: Store, season: Season) -> History:
    """Only the part that its format reads. Meetings come from the log, and never lag behind it."""
    history = History(withdrawn=frozenset(season.withdrawn), qualified=season.qualified)
    if season.format.follows_results:
        items = [item async for item in ledger(store, season)]
        return history._replace(meetings=_meetings(season, items))
    totals = await store.projections.totals(season.id)
    versus = await store.projections.versus(season.id, tied(season.bots, totals))
    return history._replace(standings=standings(season.bots, totals, versus))


async def read_for_report(store: Store, season: Season) -> History:
    """It reads no result if the running totals will do. They lag, so draw nothing from it."""
    if not (season.format.follows_results and season.format.reports_from_totals):
        return await read_history(store, season)
    items = [Item(each, None, None) async for page in fixtures_of(store, season) for each in page]
    totals = await store.projections.totals(season.id)
    table = standings(season.bots, totals, {})
    return History(
        meetings=_meetings(season, items),
        standings=table,
        games=season.games if any(each.won + each.drawn + each.lost for each in table) else 0,
        withdrawn=frozenset(season.withdrawn),
    )


def _meetings(season: Season, items: Iterable[Item]) -> list[Meeting]:
    meetings: list[Meeting] = []
    position: dict[str, int] = {}
    per_match = season.field.per_match
    for fixture, result, void in items:
        match, bots, counted = fixture.match, fixture.bots[:per_match], None if void else result
        at = position[match] = position.get(fixture.replays, len(meetings))
        meetings[at : at + 1] = [Meeting(match, fixture.round, bots, result is not None, counted)]
    return meetings
