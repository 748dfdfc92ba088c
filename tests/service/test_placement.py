from collections import Counter
from random import Random

import pytest

from arena.service import status
from arena.service.play import placement
from arena.service.tasks import Task
from arena.store import queue


async def test_one_very_slow_bot_does_not_hold_up_the_other_pairings(stage, store):
    await stage.season("abcdef", games=1)
    await stage.connect("abcdef")
    await stage.work()
    slow, *others = await stage.leases()
    stuck = set((await store.seasons.fixture(slow.match)).bots)
    while others:
        for lease in others:
            await stage.finish(lease)
        await stage.work()
        others = [lease for lease in await stage.leases() if lease != slow]
    assert len(await stage.log()) == 6
    assert not any(each.bot in stuck for result in await stage.log() for each in result.entrants)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("page", "per_task"), [(500, 2000), (3, 2000), (4, 3), (500, 2)])
async def test_the_oldest_playable_fixture_has_first_claim(
    stage, store, monkeypatch, seed, page, per_task
):
    monkeypatch.setattr(queue, "_PAGE", page)
    monkeypatch.setattr(placement, "_PER_TASK", per_task)
    random = Random(seed)
    await stage.season("abcdefgh", cycles=3)
    await stage.season("bcdef", "summer", "three-handed")
    here, tables = random.sample("abcdefgh", random.randint(3, 8)), random.choice([1, 3, 8, 30])
    await stage.connect(here, tables=tables)
    await stage.work(Task.PLACE)

    free, expected = Counter({stage.ids[name]: tables for name in here}), []
    for season in "12":
        for fixture in await store.seasons.fixtures(season, range(1, 100)):
            if all(free[bot] for bot in fixture.bots):
                free.subtract(fixture.bots)
                expected.append(fixture.match)
    assert sorted(await stage.leased()) == sorted(expected)


async def test_fixtures_that_no_referee_can_host_do_not_crowd_out_the_rest(stage, monkeypatch):
    monkeypatch.setattr(placement, "_PER_TASK", 2)
    await stage.season("ab", cycles=5)
    await stage.season("ac", "summer")
    await stage.connect("b", "r2", tables=5)
    await stage.connect("ac", tables=5)
    await stage.work()
    assert await stage.leased() == ["2-1"]


async def test_a_bots_limit_holds_over_all_referees_and_they_share_the_load(stage):
    await stage.season("ab", cycles=10)
    for referee in ("r1", "r2"):
        await stage.connect("ab", referee, tables=4)
    await stage.wait(2)
    assert (await stage.leased("r1"), await stage.leased("r2")) == (["1-1", "1-3"], ["1-2", "1-4"])


async def reasons(store, count=0):
    return {each.match: each.reason for each in (await status.show(store, count)).waiting}


@pytest.mark.parametrize(
    ("referees", "reason"),
    [
        ([], "no referee is taking matches"),
        ([("ab", {"draining": True})], "no referee is taking matches"),
        ([("", {})], "not connected: a, b"),
        ([("a", {})], "not connected: b"),
        ([("ab", {}), ("a", {"tables": 0})], "taking no more matches: a"),
        ([("a", {}), ("b", {})], "no one referee has all of its bots"),
        ([("ab", {})], "no worker has placed it yet"),
    ],
)
async def test_status_says_why_a_fixture_waits(stage, store, referees, reason):
    await stage.season("ab")
    for number, (names, options) in enumerate(referees):
        await stage.connect(names, f"r{number}", **options)
    assert await reasons(store) == {"1-1": reason}


async def test_status_says_what_waits_for_a_table_or_for_a_suspect(stage, store):
    await stage.season("ab", cycles=2)
    await stage.connect("ab")
    await stage.work()
    assert await reasons(store) == {"1-2": "no table free: a, b"}
    for _ in range(3):
        await stage.work()
        await store.matches.release((await stage.leases())[0], "it broke")
    assert await reasons(store) == {
        "1-1": "it failed 3 times, and is to be played alone: it broke",
        "1-2": "its referee is kept for a match that must be played alone",
    }


async def test_status_lists_exactly_the_oldest_fixtures(stage, store):
    await stage.season("ab", cycles=150)
    await stage.season([f"bot {number}" for number in range(18)], "summer")
    expected = [f"1-{n}" for n in range(1, 151)] + [f"2-{n}" for n in range(1, 51)]
    assert list(await reasons(store, 200)) == expected
