"""Each key is either saved in a backup or declared transient."""

from pathlib import Path

import pytest

from arena.rules import GAMES
from arena.service import leagues
from arena.service.access import ORGANISER
from arena.service.play import challenges
from arena.service.season import rulings
from arena.service.tasks import Task
from arena.settings import Settings
from arena.store import Lease
from arena.store.upload_folder import UploadFolder
from arena.v1.leagues_pb2 import LeagueSettings
from tests.released.sample_arena import BOTS, SampleArena
from tests.service.arriving import arrive
from tests.service.stage import create_season, play_a_deal, submit
from tests.store.keys import lost_keys

BOT_FILE = Path(__file__).parents[1] / "released/0.1.0/starter/starter_bot.py"


@pytest.fixture
def folder(tmp_path):
    return UploadFolder(tmp_path / "uploads")


@pytest.mark.long
async def test_an_arena_with_one_of_everything_loses_no_key_in_mid_play(
    store, clock, redis, folder, tmp_path
):
    arena = SampleArena(store, clock)
    await arena.fill(folder, GAMES["standard"], BOT_FILE)
    await arena.connect(BOTS)
    dropped = await challenges.create(store, ORGANISER, "club", "south", ["west"], 2)
    await store.casual.drop(Lease(dropped.match, 0), "a test")
    await create_season(store, "paused", "club", BOTS)
    await arena.work(Task.SCHEDULE)
    await rulings.pause(store, "paused")
    await arena.runner(slots=2)
    await submit(store, uploaded := (await store.bots.named("uploaded")).id, "on trial")
    await store.trials.claim("u1")
    await store.seat_logs.add(uploaded, "1-1", 1, 0, "printed")
    await arrive(store, folder, "newcomer")
    await store.arrivals.expect("1" * 32)
    await store.owners.try_code("wrong", "a host", 5)
    await store.workers.beat("worker")
    await store.workers.claim_task(Task.PLACE, 1)
    await store.rebuilt_projections.ask_for()

    arena.settings = Settings()
    await leagues.update(store, "lucky", LeagueSettings(matchmaking=True))
    await arena.connect(BOTS, tables=8)
    await arena.wait(10)
    for task in (Task.FIT, Task.LUCK):
        await arena.work(task)
    for lease in await arena.leases():
        opened, match = await arena.begin(lease)
        play_a_deal(opened, match)
        await opened.save(0, match)
    assert await store.casual.ladder_parties()

    assert await lost_keys(store, redis, folder, tmp_path / "arena.zip") == []


async def test_a_key_that_no_part_knows_of_is_found(store, redis, folder, tmp_path):
    redis.set("arena:league:1:motto", "new")
    assert await lost_keys(store, redis, folder, tmp_path / "a.zip") == ["arena:league:1:motto"]
