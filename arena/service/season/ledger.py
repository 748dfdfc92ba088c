"""Going through all of a season's fixtures, a page at a time."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from arena.league import Result, Void
from arena.store import Fixture, Season, Store

_PER_READ = 1_000


class Item(NamedTuple):
    fixture: Fixture
    result: Result | None
    void: Void | None


async def ledger(store: Store, season: Season) -> AsyncIterator[Item]:
    """In the order in which they were written. It is read from the log, and never lags."""
    counts = await store.seasons.counts(season)
    numbers = range(1, counts.written + 1)
    for first in range(0, len(numbers), _PER_READ):
        fixtures = await store.seasons.fixtures(season.id, numbers[first : first + _PER_READ])
        results = await store.results.of(fixtures)
        matches = [fixture.match for fixture in fixtures] if counts.voids else []
        voids = await store.amendments.of(Void, matches)
        for fixture, result in zip(fixtures, results, strict=True):
            yield Item(fixture, result, voids.get(fixture.match))
