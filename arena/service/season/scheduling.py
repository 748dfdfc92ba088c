"""Moving seasons on: beginning them, writing their fixtures, and closing them."""

import asyncio
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf

from msgspec.structs import replace

from arena.errors import InvalidInput, OverLimit, Refused
from arena.league.formats import Pairing
from arena.service.season.entrants import begun
from arena.service.season.history import read_history
from arena.store import Fixture, Season, Store
from arena.store.seasons import FixtureCounts

_PER_WRITE = 1_000
_WRITES_PER_TASK = 20
_SKIPPED_AT_ONCE = 10_000


async def write_fixtures(store: Store) -> bool:
    """Take each due season a step further. Returns whether there may be more to do or to place."""
    seasons = await store.seasons.due()
    counts = await asyncio.gather(*map(store.seasons.counts, seasons))
    return any([await _move_on(store, *each) for each in zip(seasons, counts, strict=True)])


async def _move_on(store: Store, season: Season, counts: FixtureCounts) -> bool:
    if (season.halted or counts.parked) and await store.seasons.park(season):
        return True
    if season.halted == "cancelled":
        await store.seasons.close(season, counts)
        return False
    if not season.bots:
        return await _begin(store, season)
    if counts.written < season.format.count_opening(season.field):
        await _write_opening(store, season, counts.written)
        return True
    if season.format.follows_results:
        # A pause is the organiser's chance to rule on a round before the next is drawn from it.
        return not season.halted and await _draw(store, season, counts)
    if counts.settled == counts.written:
        await store.seasons.close(season, counts)
    return False


async def _begin(store: Store, season: Season) -> bool:
    if season.halted or (now := await store.now()) <= season.due:
        await store.seasons.put_off(season, inf if season.halted else season.due)
        return False
    try:
        ready = await begun(store, season, now)
    except (InvalidInput, OverLimit, Refused):
        return False  # Its report says why, and the organiser can mend it.
    await store.seasons.replace(season, ready)
    return True


async def _write_opening(store: Store, season: Season, written: int) -> None:
    pairings = season.format.opening(season.field)
    for skipped in range(0, written, _SKIPPED_AT_ONCE):
        deque(islice(pairings, min(written - skipped, _SKIPPED_AT_ONCE)), maxlen=0)
        await asyncio.sleep(0)  # The worker's heartbeat shares this loop.
    rest = _numbered(season, pairings, written)
    # The first write is enough for play to start, so it does not wait for the others.
    for _ in range(_WRITES_PER_TASK if written else 1):
        batch = list(islice(rest, _PER_WRITE))
        if not (batch and await store.seasons.write(batch)):
            return


async def _draw(store: Store, season: Season, counts: FixtureCounts) -> bool:
    """Each write names what it follows, so of two workers that draw at once only one succeeds."""
    # A round has fewer matches than bots, so with more than that the groups are far from over.
    if counts.written - counts.settled > len(season.bots):
        return False
    moment = f"{counts.written} {counts.settled} {counts.voids} {len(season.withdrawn)}"
    if counts.settled < counts.written and await store.seasons.drawn_at(season) == moment:
        return False
    history = await read_history(store, season)
    if await store.seasons.counts(season) != counts:
        return True
    draw = season.format.draw(season.field, history)
    if draw.qualified and not season.qualified:
        await store.seasons.replace(season, replace(season, qualified=draw.qualified))
        return True
    if draw.pairings:
        await store.seasons.write(list(_numbered(season, draw.pairings, counts.written)))
        return True
    if counts.settled == counts.written:
        await store.seasons.close(season, counts)
    else:
        await store.seasons.note_drawn(season, moment)
    return False


def _numbered(season: Season, pairings: Iterable[Pairing], written: int) -> Iterator[Fixture]:
    for number, (round, entrants) in enumerate(pairings, written + 1):
        yield Fixture(season.id, number, round, season.with_house(entrants))
