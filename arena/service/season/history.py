"""What a season's format is told of how the season has gone."""

from arena.league import standings, tied
from arena.league.formats import History, Meeting
from arena.service.season.ledger import ledger
from arena.store import Season, Store


async def read_history(store: Store, season: Season) -> History:
    """Only the part that its format reads. Meetings come from the log, and never lag behind it."""
    history = History(withdrawn=frozenset(season.withdrawn), qualified=season.qualified)
    if season.format.follows_results:
        return history._replace(meetings=await _meetings(store, season))
    totals = await store.tables.totals(season.id)
    versus = await store.tables.versus(season.id, tied(season.bots, totals))
    return history._replace(standings=standings(season.bots, totals, versus))


async def _meetings(store: Store, season: Season) -> list[Meeting]:
    meetings: list[Meeting] = []
    position: dict[str, int] = {}
    async for fixture, result, void in ledger(store, season):
        bots, counted = fixture.bots[: season.field.per_match], None if void else result
        meeting = Meeting(fixture.match, fixture.round, bots, result is not None, counted)
        at = position[fixture.match] = position.get(fixture.replays, len(meetings))
        meetings[at : at + 1] = [meeting]
    return meetings
