"""What a worker's pass costs, and that a long one is no outage."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import pytest

from arena.league.formats import Swiss
from arena.service import status, tasks
from arena.service.play.reconcile import reconcile
from arena.service.season import rulings, scheduling
from arena.service.setup import open_store
from arena.service.tasks import Task, WorkerLoop
from arena.settings import Settings
from arena.store import LEASE_SECONDS, Store
from arena.store.database import Database, connect
from tests.harness import RedisServer
from tests.service.stage import Stage, create_season

MONTH = 30 * 24 * 60 * 60


@pytest.fixture
def calls(monkeypatch):
    """All that has been asked of Redis."""
    made = []

    def noting(method):
        async def noted(database, *arguments, **options):
            made.append(arguments)
            return await method(database, *arguments, **options)

        return noted

    for name in ("call", "run", "together"):
        monkeypatch.setattr(Database, name, noting(getattr(Database, name)))
    return made


async def cost_of_a_pass(stage, calls):
    await stage.work()
    calls.clear()
    await stage.work()
    return len(calls)


async def schedule(stage, name, seconds=MONTH):
    start = datetime.fromtimestamp(stage.clock() + seconds, UTC)
    await create_season(stage.store, name, "partnership", ["a", "b"], start=start)


async def test_seasons_that_are_not_due_cost_nothing_and_are_not_even_read(stage, store, calls):
    await stage.season("ab")
    alone = await cost_of_a_pass(stage, calls)
    for number in range(20):
        await schedule(stage, f"later-{number}")
    assert await cost_of_a_pass(stage, calls) == alone
    assert [season.name for season in await store.seasons.due()] == ["spring"]


async def test_a_season_that_was_put_off_begins_on_time_and_heeds_rulings(stage, store):
    await stage.season("ab")
    for name in ("prompt", "paused", "cancelled"):
        await schedule(stage, name, 5)
    await stage.work()
    await rulings.pause(store, "paused")
    await rulings.cancel(store, "cancelled")
    await stage.wait(4)
    assert [each.name for each in await store.seasons.open() if not each.bots] == [
        "prompt",
        "paused",
    ]
    await stage.wait(2)
    assert [each.name for each in await store.seasons.open() if not each.bots] == ["paused"]
    await rulings.resume(store, "paused")
    await stage.work()
    assert all(each.bots for each in await store.seasons.open())


@pytest.mark.long
@pytest.mark.parametrize(
    "options",
    [{}, {"format": Swiss(1)}],
    ids=["by its parties", "by its fixtures"],
)
async def test_a_walkover_costs_the_same_beside_a_long_season(stage, store, calls, options):
    async def walkovers(name):
        await stage.season("uvwxyz", name, allowance=1, **options)
        await stage.connect("uvwxy", tables=0)
        await stage.wait(1)
        before = len(await stage.log())
        stage.clock.seconds += 2
        calls.clear()
        await store.absences.awake()
        await reconcile(store)
        cost, settled = len(calls), len(await stage.log()) - before
        await rulings.cancel(store, name)
        return settled, cost

    await stage.season("ab", allowance=3600)
    alone = await walkovers("first")
    await stage.season([f"bot{n}" for n in range(60)], "long", allowance=3600)
    assert alone[0] > 0
    assert await walkovers("second") == alone


@asynccontextmanager
async def a_worker(store, monkeypatch):
    monkeypatch.setattr(tasks, "_BEAT_SECONDS", 0.01)
    monkeypatch.setattr(tasks, "_LOOK_SECONDS", 0.01)
    worker = WorkerLoop(store, "worker", lambda _: None, Settings())
    chores = asyncio.gather(worker.keep_beating(), worker.keep_reconciling())
    try:
        yield
    finally:
        chores.cancel()
        await asyncio.wait([chores])


async def a_beat(store, clock):
    """Let a second pass, and wait until the worker has noted it."""
    clock.seconds += 1
    noted = asyncio.Event()
    beat = store.workers.beat

    async def noting(*arguments):
        await beat(*arguments)
        noted.set()

    store.workers.beat = noting
    for _ in range(2):
        await noted.wait()
        noted.clear()
    store.workers.beat = beat


async def test_a_pass_of_any_length_is_no_outage_and_status_tells_of_it(
    stage, store, clock, monkeypatch
):
    await stage.season("ab")
    await stage.connect("ab")
    await stage.work()
    go_on, perform = asyncio.Event(), tasks.perform

    async def slowly(*arguments):
        await go_on.wait()
        await perform(*arguments)

    monkeypatch.setattr(tasks, "perform", slowly)
    clock.seconds += 1
    async with a_worker(store, monkeypatch):
        for _ in range(LEASE_SECONDS):
            await a_beat(store, clock)
        assert (await status.summary(store)).pass_ms >= 10 * LEASE_SECONDS
        go_on.set()
        while await stage.leases():  # noqa: ASYNC110  The clock stands, so no later pass does it.
            await asyncio.sleep(0.01)
    assert await store.queue.depth() == 1


async def test_passes_go_on_after_one_has_failed(store, clock, monkeypatch):
    passes = asyncio.Queue()

    async def failing(_store, task, *_):
        passes.put_nowait(task)
        clock.seconds += 1
        raise ZeroDivisionError

    monkeypatch.setattr(tasks, "perform", failing)
    async with a_worker(store, monkeypatch):
        assert [await passes.get(), await passes.get()] == [Task.RECONCILE] * 2


async def test_an_opening_is_the_same_however_its_writing_is_broken_up(stage, store, monkeypatch):
    names = [f"bot{n}" for n in range(12)]
    await stage.season(names, "at once")
    for name, value in (("_PER_WRITE", 7), ("_WRITES_PER_TASK", 2), ("_SKIPPED_AT_ONCE", 5)):
        monkeypatch.setattr(scheduling, name, value)
    await stage.season(names, "in parts")
    whole, parts = [await store.seasons.fixtures(id, range(1, 99)) for id in "12"]
    assert len(whole) == 66
    assert [each.bots for each in parts] == [each.bots for each in whole]


@pytest.mark.parametrize("ladder", [True, False])
async def test_an_idle_arena_writes_nothing_to_disk(tmp_path, clock, ladder):
    server = RedisServer(tmp_path)
    try:
        async with Store(Database(connect(server.url), clock)) as store:
            await open_store(store)
            stage = Stage(store, clock)
            stage.settings = Settings(matchmaking=ladder)
            await stage.season(["greedy", "random"])
            await stage.connect(["greedy", "random"])
            await stage.finish_all()
            await stage.runner(python="3")
            await stage.wait(30)  # For the last fits.

            async def idle():
                for _ in range(3):
                    await store.workers.beat("worker", clock())
                    await store.workers.take_turn(Task.RECONCILE, 1)
                    await store.trials.claim("u1")
                    await stage.wait(1)
                return server.client.info("persistence")["aof_current_size"]

            assert await idle() == await idle()
    finally:
        server.kill()
