"""A referee collects garbage seldom, so what it is done with must be in no cycle."""

import asyncio
import gc
import weakref

import pytest

from arena.service.play.hosting import HostedMatch
from referee.tables.venue import RefereeVenue
from tests.service.stage import Stage


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


async def test_a_table_is_freed_when_its_match_ends(store, clock, still, no_collector):
    stage = Stage(store, clock)
    await stage.season("ab", games=1)
    await stage.connect("ab")
    await stage.work()
    [lease], live, tables = await stage.leases(), still.live, weakref.WeakSet()
    guests = [still.connect(bot) for bot in "12"]
    hosting = asyncio.create_task(
        HostedMatch(
            lease, store, RefereeVenue(live, lease), lambda call: call(), live.counts, 0
        ).run()
    )
    while not hosting.done():
        tables.update(live.tables.values())
        for guest in guests:
            guest.ready()
            for turn in guest.got("turns"):
                guest.answer(turn)
            guest.frames.clear()
        await still.settle()

    assert (await store.results.count(), sum(live.counts.moves) > 0) == (1, True)
    assert not tables
