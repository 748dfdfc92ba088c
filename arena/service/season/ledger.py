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


async def fixtures_of(store: Store, season: Season) -> AsyncIterator[list[Fixture]]:
    """In the order in which they were written."""
    numbers = range(1, await store.seasons.written(season) + 1)
    for first in range(0, len(numbers), _PER_READ):
        yield await store.seasons.fixtures(season.id, numbers[first : first + _PER_READ])


async def ledger(store: Store, season: Season) -> AsyncIterator[Item]:
    """In the same order. It is read from the log, and never lags."""
    counts = await store.seasons.counts(season)
    async for fixtures in fixtures_of(store, season):
        results = await store.results.of(fixtures)
        matches = [fixture.match for fixture in fixtures] if counts.voids else []
        voids = await store.amendments.of(Void, matches)
        for fixture, result in zip(fixtures, results, strict=True):
            yield Item(fixture, result, voids.get(fixture.match))
