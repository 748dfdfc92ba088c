"""Giving waiting fixtures a referee and tables. The oldest that can be played has first claim."""

from collections.abc import Iterable

from arena.service.play.floor import Floor
from arena.store import Party, Season, Store, party_of
from arena.store.queue import Shape

_PER_TASK = 2_000
_LOOKED_AT = 10_000
"""The parties among which a bot's next fixture is sought, before it is taken to have one."""


async def place_fixtures(store: Store) -> bool:
    """Place what can be played now. Returns whether it stopped short, with more to do."""
    depth, casual = await store.queue.depth(), await store.casual.waiting()
    interrupted = [each.fixture for each in casual if each.begun]
    if not (depth or casual):
        return False
    floor = await Floor.read(store)
    placements = floor.seat_suspects()
    # These had their tables before, and may be half lost by a bot that would like to leave.
    resumed = (floor.seat(each.match, party_of(each.bots)) for each in interrupted)
    placed = await store.queue.place([*placements, *filter(None, resumed)])
    if not depth:
        return False
    shapes = _shapes(await store.seasons.open())
    # When the last slot goes, so do all uploaded bots, and the search starts again among the rest.
    for with_slots in (True, False) if floor.slots else (False,):
        async for page in store.queue.pages_among(floor.free(), shapes):
            room = {party: each for party in page.parties if (each := floor.room(party))}
            heads = await store.queue.heads(room, page.horizon, most=_PER_TASK)
            placed += await store.queue.place(
                [placement for match, party in heads if (placement := floor.seat(match, party))]
            )
            if len(heads) == _PER_TASK or placed >= _PER_TASK:
                return placed > 0
            if len(floor.free()) < 2:
                return False
            if with_slots and not floor.slots:
                break
        else:
            break
    return False


async def keep_for_seasons(store: Store, floor: Floor) -> None:
    """Take from the floor every table and slot that a playable fixture waits for.

    Bots seldom come free at the same moment, so the first must be kept idle until the last does.
    """
    if not await store.queue.depth():
        return
    seasons = [season for season in await store.seasons.open() if not season.halted]
    owing = floor.present & {bot for each in seasons for bot in await store.seasons.owing(each)}
    if owing.isdisjoint(floor.free()):
        return
    shapes, seen = _shapes(seasons), set[Party]()
    few = sum(shape.count_among(owing) for shape in shapes) <= _LOOKED_AT
    async for page in store.queue.pages_among(owing, shapes) if few else store.queue.pages():
        for party in page.parties:
            if party not in seen:
                seen.add(party)
                floor.keep_for(party)
        if len(seen) > _LOOKED_AT:
            floor.keep_all(owing)
        if owing.isdisjoint(floor.free()):
            return


def _shapes(seasons: Iterable[Season]) -> set[Shape]:
    return {Shape(each.field.per_match, each.house) for each in seasons if not each.halted}
