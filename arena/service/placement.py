"""Giving waiting fixtures a referee and tables. The oldest that can be played has first claim."""

from arena.service.floor import Floor
from arena.store import Store
from arena.store.queue import Shape

_PER_TASK = 2_000


async def place_fixtures(store: Store) -> bool:
    """Place what can be played now. Returns whether it stopped short, with more to do."""
    if not await store.queue.depth():
        return False
    floor = await Floor.read(store)
    placed = await store.queue.place(floor.seat_suspects())
    seasons = await store.seasons.open()
    shapes = {Shape(each.field.per_match, each.house) for each in seasons if not each.halted}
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
