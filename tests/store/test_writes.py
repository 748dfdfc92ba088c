"""Each write happens once or not at all, however often it is sent and whatever Redis's state."""

import asyncio
import socket
from contextlib import contextmanager

import pytest

from arena.errors import Refused, Unavailable
from arena.service import bots, leagues, status
from arena.service.rating import ratings
from arena.service.season import seasons
from arena.service.setup import open_store
from arena.service.viewing import matches
from arena.store import Store
from arena.store.database import Database
from arena.v1 import leagues_pb2
from tests.service.stage import create_season, play_a_deal
from tests.waiting import eventually


async def a_whole_life(stage):
    """Go through every script that writes."""
    store = stage.store
    await stage.season("abc", allowance=5)
    await bots.introduce(store, "1", "2.0", [])
    await leagues.update(store, "main", leagues_pb2.LeagueSettings(move_ms=5))
    await store.workers.claim_task("task", 1)
    await store.workers.beat("worker")
    await stage.connect("ab")
    await stage.wait(1)
    await store.matches.release((await stage.leases())[0], "it broke")
    await stage.wait(1)
    opened, match = await stage.begin((await stage.leases())[0])
    play_a_deal(opened, match)
    await opened.save(0, match)
    await stage.connect("ab", "r2")
    del stage.referees["r1"]
    await stage.wait(15)
    await stage.finish_all("r2")
    await store.referees.leave("r2")
    await store.rebuilt_projections.ask_for()
    await stage.work()
    assert (await seasons.show(store, "spring")).played == 3


_WRITERS = {
    *("absent", "add", "advance", "awake", "beat", "begin", "claim_task", "commit", "finish"),
    *("open", "place", "reap", "release", "save", "schedule", "swap", "worker_beat"),
}


async def test_every_write_changes_nothing_when_it_is_repeated(stage, contents, monkeypatch):
    run, seen = Database.run, set()

    async def twice(database, script, *arguments, **options):
        reply = await run(database, script, *arguments, **options)
        if script in _WRITERS:
            seen.add(script)
            once = contents()
            again = await run(database, script, *arguments)
            assert contents() == once, script
            # These replies tell the caller whether it may go on.
            assert again == reply or script not in ("add", "begin", "save", "finish", "open")
        return reply

    monkeypatch.setattr(Database, "run", twice)
    await a_whole_life(stage)
    assert seen == _WRITERS


async def test_no_write_does_harm_by_landing_after_the_season(stage, contents, monkeypatch):
    run, sent = Database.run, []

    async def noted(database, script, *arguments, **options):
        if not options:  # Only reads have any.
            sent.append((database, script, *arguments))
        return await run(database, script, *arguments, **options)

    monkeypatch.setattr(Database, "run", noted)
    await a_whole_life(stage)
    before = contents()
    for call in reversed(sent):
        if call[1] not in ("absent", "awake", "beat", "claim_task", "reap", "worker_beat"):
            await run(*call)
    assert contents() == before


@contextmanager
def full(redis):
    redis.config_set("maxmemory", 1)
    try:
        yield "Redis is full"
    finally:
        redis.config_set("maxmemory", 0)


@contextmanager
def read_only(redis):
    with socket.socket() as primary:  # Held, so that the port is nobody else's. It never listens.
        primary.bind(("127.0.0.1", 0))
        redis.replicaof(*primary.getsockname())
        try:
            yield "Redis is .*read-only"
        finally:
            redis.replicaof("NO", "ONE")


@pytest.mark.parametrize("trouble", [full, read_only])
async def test_a_redis_that_cannot_write_refuses_each_script_whole(
    stage, redis, contents, monkeypatch, trouble
):
    run, seen = Database.run, set()

    async def refused_at_first(database, script, *arguments, **options):
        if script in _WRITERS - seen:
            seen.add(script)
            before = contents()
            with trouble(redis) as words, pytest.raises(Unavailable, match=words):
                await run(database, script, *arguments)
            assert contents() == before, script
        return await run(database, script, *arguments, **options)

    monkeypatch.setattr(Database, "run", refused_at_first)
    await a_whole_life(stage)
    assert seen == _WRITERS


@pytest.mark.parametrize("trouble", [full, read_only])
async def test_a_redis_that_cannot_write_can_still_be_read(stage, store, redis, contents, trouble):
    await stage.season("abc")
    await stage.connect("ab")
    await stage.finish_all()
    before = contents()
    redis.script_flush()
    with trouble(redis) as words:
        for write in (bots.register(store, "d"), create_season(store, "summer")):
            with pytest.raises(Unavailable, match=words):
                await write
        assert any("play is paused" in warning for warning in await open_store(store))
        assert (await status.show(store)).fixtures_waiting == 2
        assert (await seasons.show(store, "spring")).played == 1
        assert len((await matches.list_some(store, "spring")).matches) == 3
        assert len((await ratings.ladder(store, "partnership")).rungs) == 2
    assert contents() == before


async def test_a_read_that_is_waiting_learns_that_redis_has_become_read_only(store, redis):
    waiting = asyncio.create_task(store.referees.leases("r1", 0, wait=2))
    await asyncio.to_thread(eventually, lambda: redis.info("clients")["blocked_clients"])
    with read_only(redis), pytest.raises(Unavailable, match="Redis is read-only"):
        await waiting


async def test_a_redis_that_is_not_there_is_unavailable(tmp_path):
    async with Store.at(f"unix://{tmp_path}/none") as store:
        for call in (store.now(), store.bots.all()):
            with pytest.raises(Unavailable, match="Redis does not answer"):
                await call


async def test_a_script_that_redis_has_forgotten_does_not_rerun_its_neighbours(store, redis):
    redis.script_flush()
    await store.workers.claim_task("loaded", 1)
    claimed, _ = await asyncio.gather(store.workers.claim_task("task", 1), store.now())
    assert claimed


async def test_a_newer_format_is_refused_and_left_alone(store, redis, contents):
    redis.flushall()
    redis.set("arena:format", 3)
    with pytest.raises(Refused, match=r"format 3.*upgrade"):
        await open_store(store)
    assert contents() == {"arena:format": b"3"}


async def test_an_older_format_is_marked_as_ours_only_by_those_who_write(store, redis):
    redis.set("arena:format", 1)
    await store.check_format(mark=False)
    assert redis.get("arena:format") == "1"
    await open_store(store)
    assert redis.get("arena:format") == "2"


@pytest.mark.parametrize("steps", range(12))
async def test_a_call_that_is_cancelled_at_any_step_ends_its_task(store, steps):
    async def read_on():
        for _ in range(50):
            await store.queue.depth()

    await store.queue.depth()
    reading = asyncio.create_task(read_on())
    for _ in range(steps):
        await asyncio.sleep(0)
    reading.cancel()
    await asyncio.wait([reading])
    assert reading.cancelled()
