"""What a season's format is told of how the season has gone."""

from arena.league import Void, standings, tied
from arena.league.formats import History, Meeting
from arena.store import Season, Store

_PER_READ = 1_000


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
    numbers = range(1, await store.seasons.written(season) + 1)
    for first in range(0, len(numbers), _PER_READ):
        fixtures = await store.seasons.fixtures(season.id, numbers[first : first + _PER_READ])
        results = await store.results.of(fixtures)
        voids = await store.amendments.of(Void, [fixture.match for fixture in fixtures])
        for fixture, result in zip(fixtures, results, strict=True):
            bots = fixture.bots[: season.field.per_match]
            counted = None if fixture.match in voids else result
            meeting = Meeting(fixture.match, fixture.round, bots, result is not None, counted)
            at = position[fixture.match] = position.get(fixture.replays, len(meetings))
            meetings[at : at + 1] = [meeting]
    return meetings
