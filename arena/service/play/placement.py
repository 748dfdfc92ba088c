"""Giving waiting fixtures a referee and tables. The oldest that can be played has first claim."""

from collections.abc import AsyncIterator, Collection, Iterable
from itertools import chain

from arena.service.play.capacity import Capacity
from arena.store import Party, Placement, Season, Store, party_of
from arena.store.queue import PartyShape

_PER_TASK = 2_000
_LOOKED_AT = 10_000
"""The parties among which a bot's next fixture is sought, before it is taken to have one."""


async def place_fixtures(store: Store) -> bool:
    """Place what can be played now. Returns whether it stopped short, with more to do."""
    depth, casual = await store.queue.depth(), await store.casual.waiting()
    interrupted = [each.fixture for each in casual if each.begun and not each.gave_way]
    if not (depth or casual):
        return False
    capacity = await Capacity.read(store)
    placements = capacity.seat_suspects()
    # These had their tables before, and may be half lost by a bot that would like to leave.
    resumed = (capacity.seat(each.match, party_of(each.bots)) for each in interrupted)
    placed = await _place(store, [*placements, *resumed])
    if not depth:
        return False
    shapes = _shapes(await store.seasons.due())
    while True:
        had_slots = capacity.slots > 0
        async for page in store.queue.pages_among(capacity.free(), shapes):
            room = {party: each for party in page.parties if (each := capacity.room(party))}
            heads = await store.queue.heads(room, page.horizon, most=_PER_TASK)
            placed += await _place(store, [capacity.seat(*head) for head in heads])
            if len(heads) == _PER_TASK or placed >= _PER_TASK:
                return placed > 0
            if len(capacity.free()) < 2:
                return False
            if had_slots and not capacity.slots:
                break  # No uploaded bot is free now, so search again among the rest.
        else:
            return False


async def _place(store: Store, seated: Iterable[Placement | None]) -> int:
    frozen = store.seasons.frozen_uploads
    return await store.queue.place(
        [
            each._replace(frozen=await frozen(each.match)) if each.uploaded else each
            for each in filter(None, seated)
        ]
    )


async def keep_for_seasons(store: Store, capacity: Capacity) -> None:
    """Take from the capacity every table and slot that a playable fixture waits for.

    Bots seldom come free at the same moment, so the first must be kept idle until the last does.
    """
    owing, shapes = await _owing(store, capacity)
    if owing.isdisjoint(capacity.free()):
        return
    async for parties, too_many in _waiting_parties(store, owing, shapes):
        for party in parties:
            capacity.keep_for(party)
        if too_many:
            capacity.keep_all(owing)
        if owing.isdisjoint(capacity.free()):
            return


async def ask_for_way(store: Store, capacity: Capacity) -> None:
    """Say which tables and how many slots the ladder's matches must give up, as their deals end.

    A bot is asked for one table at a time, and only while it has none free.
    """
    tables, slots = set[str](), capacity.trials_without_slots
    wanted_by_fixtures = await store.queue.depth() > 0
    if playing := await store.casual.ladder_parties() if slots or wanted_by_fixtures else []:
        owing, shapes = await _owing(store, capacity)
        in_the_way = (owing - capacity.uploaded - {*capacity.free()}).intersection(chain(*playing))
        short_of_slots = not capacity.slots and capacity.needs_slot(tuple(owing))
        most_slots = sum(map(capacity.needs_slot, playing)) if short_of_slots else 0
        if in_the_way or most_slots:
            async for parties, too_many in _waiting_parties(store, owing, shapes):
                for party in filter(capacity.could_play, parties):
                    tables.update(in_the_way.intersection(party))
                    slots += short_of_slots and capacity.needs_slot(party)
                if too_many:
                    tables, slots = in_the_way, slots + most_slots
                if tables == in_the_way and slots >= most_slots:
                    break
    await store.casual.ask_for_way(tables, slots)


async def _owing(store: Store, capacity: Capacity) -> tuple[set[str], set[PartyShape]]:
    """The bots that are here and have fixtures to settle, and the shapes of their parties."""
    if not await store.queue.depth():
        return set(), set()
    seasons = [season for season in await store.seasons.due() if not season.halted]
    owing = await store.seasons.owing(seasons)
    return capacity.present.intersection(chain(*owing)), _shapes(seasons)


async def _waiting_parties(
    store: Store, bots: Collection[str], shapes: Collection[PartyShape]
) -> AsyncIterator[tuple[list[Party], bool]]:
    """Pages of parties, those of these bots among them; and whether too many have been seen."""
    few, seen = sum(shape.count_among(bots) for shape in shapes) <= _LOOKED_AT, set[Party]()
    async for page in store.queue.pages_among(bots, shapes) if few else store.queue.pages():
        new = [party for party in page.parties if party not in seen]
        seen.update(new)
        yield new, len(seen) > _LOOKED_AT


def _shapes(seasons: Iterable[Season]) -> set[PartyShape]:
    return {PartyShape(each.field.per_match, each.house) for each in seasons if not each.halted}
