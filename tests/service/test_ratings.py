import asyncio
from random import Random

import pytest

from arena.league import rate
from arena.service import folding, ratings, seasons
from arena.service.tasks import Task
from arena.store import Changes, Tables


@pytest.fixture
async def unsent(stage):
    """The twelve matches of a season, all played, in no order, with their results not yet sent."""
    await stage.season("abcd", cycles=2, games=1)
    await stage.connect("abcd", tables=6)
    await stage.work()
    played = [await stage.play(lease) for lease in await stage.leases()]
    Random(1).shuffle(played)
    return played


async def send(played):
    await asyncio.gather(*(opened.finish(*outcome) for opened, *outcome in played))


async def assert_the_tables_are_the_logs(stage, count):
    ladder, log = {}, await stage.log()
    for result in log:
        rate(ladder, result)
    assert await stage.store.tables.ladder(log[0].league) == ladder
    report = await seasons.show(stage.store, "spring")
    assert len(log) == report.played == count
    assert sum(line.won + line.drawn + line.lost for line in report.standings) == 2 * count


async def test_results_at_once_and_out_of_order_are_rated_as_the_log_one_by_one(
    stage, unsent, monkeypatch
):
    monkeypatch.setattr(folding, "_PER_TASK", 2)
    for part in (unsent[:5], unsent[5:]):
        await asyncio.gather(send(part), *(stage.work(Task.RATE) for _ in range(4)))
    await stage.work(Task.RATE)
    await assert_the_tables_are_the_logs(stage, 12)


async def test_a_result_sent_twice_counts_once_and_the_sender_is_told_to_stop(stage, unsent):
    await send(unsent[:1] * 2)
    await stage.work(Task.RATE)
    await send(unsent[:1])
    await stage.work(Task.RATE)
    await assert_the_tables_are_the_logs(stage, 1)


async def test_a_rebuild_ends_while_results_keep_arriving(stage, store, unsent, monkeypatch):
    monkeypatch.setattr(folding, "_PER_TASK", 3)
    await send(unsent[:5])
    await stage.work(Task.RATE)
    await store.rebuilt_tables.ask_for()
    for played in unsent[5:]:
        await send([played])
        await folding.fold_results(store)
    assert not await store.rebuilt_tables.wanted()
    await assert_the_tables_are_the_logs(stage, 12)


@pytest.mark.parametrize(
    "damage",
    [
        ("HSET", "arena:tables:ladder:2", "1", "not JSON", "2", "{}", "99", "a stranger"),
        ("HSET", "arena:tables:totals:1", "season settled", "many"),
        ("SET", "arena:tables:ladder:2", "the wrong type"),
        ("SET", "arena:tables:position", "nowhere"),
        ("SET", "arena:tables:position", "99999999999999-0"),
        ("DEL", "arena:tables:position"),
        ("DEL", "arena:tables:keys", "arena:tables:totals:1"),
    ],
)
async def test_a_rebuild_mends_damaged_tables(stage, store, redis_server, unsent, damage):
    await send(unsent[:6])
    await stage.work(Task.RATE)
    redis_server.client.execute_command(*damage)
    await send(unsent[6:])
    await store.rebuilt_tables.ask_for()
    await stage.work(Task.RATE)
    await assert_the_tables_are_the_logs(stage, 12)


async def test_a_fold_from_before_a_rebuild_cannot_land_after_it(stage, store, unsent):
    await send(unsent)
    await stage.work(Task.RATE)
    stale = {tables: await tables.checkpoint() for tables in (store.tables, store.rebuilt_tables)}
    await store.rebuilt_tables.ask_for()
    await stage.work(Task.RATE)
    for tables, checkpoint in stale.items():
        assert not await tables.advance(checkpoint, "1-0", Changes())


async def test_a_rebuild_never_takes_the_standings_back(stage, store, unsent, monkeypatch):
    replace = Tables.replace

    async def overtaken(*arguments):
        await send(unsent[6:])
        await folding._fold(store, store.tables)
        await replace(*arguments)

    await send(unsent[:6])
    await store.rebuilt_tables.ask_for()
    monkeypatch.setattr(Tables, "replace", overtaken)
    await folding.fold_results(store)
    await assert_the_tables_are_the_logs(stage, 12)


async def test_a_late_result_of_an_old_version_moves_only_that_versions_rating(stage, store, clock):
    await stage.season("ab", cycles=2, games=1)
    await stage.connect("ab", tables=2)
    await stage.work()
    first, second = await stage.leases()
    old = await stage.play(first)
    clock.seconds += 1
    await send([await stage.play(second, version="2")])
    await stage.work(Task.RATE)
    before = await ratings.ladder(store, "partnership")
    await send([old])
    await stage.work(Task.RATE)
    assert await ratings.ladder(store, "partnership") == before
    assert {rung.version for rung in before.rungs} == {"2"}
    assert (await store.tables.ladder(old[1].league))["1"].versions["1"].games == 1
