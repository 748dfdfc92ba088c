"""Writing a season's fixtures."""

from itertools import islice

from arena.league import schedule
from arena.store import Fixture, Season, Store

_PER_WRITE = 1_000
_WRITES_PER_TASK = 20


async def write_fixtures(store: Store) -> bool:
    """Write some of the fixtures that open seasons lack. Returns whether more remain."""
    return any([await _write_some(store, season) for season in await store.seasons.open()])


async def _write_some(store: Store, season: Season) -> bool:
    written = await store.seasons.written(season)
    if written == season.fixtures:
        return False
    rest = islice(schedule(season.bots, season.rules.sides, season.cycles), written, None)
    fixtures = (Fixture(season.id, number, *each) for number, each in enumerate(rest, written + 1))
    # The first write is enough for play to start, so it does not wait for the others.
    for _ in range(_WRITES_PER_TASK if written else 1):
        batch = list(islice(fixtures, _PER_WRITE))
        if not await store.seasons.write(batch):
            return True
        if batch[-1].number == season.fixtures:
            return False
    return True
