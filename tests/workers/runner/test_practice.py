"""A person against an upload: a real runner and its sandboxes, with a dashboard and no referee."""

import asyncio
import time
from itertools import pairwise
from random import Random

import pytest

from arena.files.uploads.archive import pack
from arena.service import bots
from arena.service.tasks import Task
from arena.store import Store
from arena.store.upload_folder import UploadFolder
from tests.dashboard.seated import Seated
from tests.dashboard.site import serving
from tests.harness import Service
from tests.sandbox.bench import working_runtime
from tests.service.stage import Stage
from tests.waiting import eventually

REMEMBERS = """
from arena.sdk import Bot
class B(Bot):
    turns = 0
    def move(self, view):
        self.turns += 1
        if self.turns == 3:
            raise ValueError(f"holding {view.hand}")
        return view.legal[0]
"""
THINKS = """
import time
from arena.sdk import Bot
class B(Bot):
    def move(self, view):
        print(time.time())
        time.sleep(0.02)

        return view.legal[0]
"""


@pytest.fixture
def service(tmp_path):
    working_runtime()
    with Service(tmp_path, referees=0, workers=0) as running:
        yield running


@pytest.fixture
async def store(service):
    async with Store.at(service.redis.url) as opened:
        yield opened


@pytest.fixture
def site(service):
    with serving(service.redis.url) as fresh:
        yield fresh()


async def put(store, folder, name, code):
    """Without a trial, which takes seconds."""
    await bots.register(store, name)
    (folder / "bot.py").write_text(code)
    packed = pack(folder / "bot.py", folder / f"{name}.zip")
    UploadFolder(folder / "uploads").put(packed.hash, folder / f"{name}.zip")
    added = await store.uploads.add((await store.bots.named(name)).id, packed, await store.now())
    await store.runners.beat("examiner", "examiner", 1, {})
    await store.trials.claim("examiner")
    await store.trials.finish("examiner", added, failure="", output="")
    await store.runners.leave("examiner")


async def start_runner(service, store, **env):
    part = service.start_part("workers.runner", ARENA_RUNNER_SLOTS=1, **env)
    async with asyncio.timeout(60):
        while not any(each.slots for each in await store.runners.live()):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return part


async def test_an_upload_keeps_its_memory_between_turns_holds_no_slot_and_outlives_its_runner(
    service, store, site, tmp_path
):
    await put(store, tmp_path, "ada", REMEMBERS)
    runner = await start_runner(service, store)
    person, rng = Seated(site, "four-handed", "bot:ada", service.token), Random(1)
    page = person.look()
    while person.data()["faults"] < 2:
        page = person.step(page, rng)
    assert "holding" not in page
    assert [(each.slots, each.taken) for each in await store.runners.live()] == [(1, 0)]

    runner.process.terminate()
    assert await asyncio.to_thread(runner.process.wait) == 0
    while not (data := site.json(person.address, service.token))["obstacle"]:
        person.send(f'data-turn="{data["turn"]}"', *list(data["question"]["cards"].values())[:1])
    assert data["obstacle"] == "no runner can run that bot at the moment"
    await start_runner(service, store, ARENA_MAX_FROZEN_PRACTICE_GAMES=1)
    # Each other game takes the place of its sandboxes, so they never come to a third turn again.
    for _ in range(3):
        page = person.look()
        Seated(site, "single-pack", "bot:ada", service.token).look()
        person.step(page, rng)
    assert person.data()["faults"] == 2

    person.resign()
    faults = site.json(f"{person.address}/replay", service.token)["faults"]
    assert [(each["bot"], "holding" in each["reason"]) for each in faults] == [("ada", True)] * 2


@pytest.mark.long
async def test_a_person_plays_while_a_season_has_the_only_slot_and_its_bots_think_alone(
    service, store, site, tmp_path
):
    stage = Stage(store, time.time)
    for name, code in (("a", THINKS), ("b", THINKS + "#"), ("slow", THINKS.replace("0.02", "0.3"))):
        await put(store, tmp_path, name, code)
        stage.ids[name] = (await store.bots.named(name)).id
    await start_runner(service, store)
    await stage.season("ab", game="two-handed", games=1)
    await stage.work(Task.PLACE)
    person, rng = Seated(site, "two-handed", "bot:slow", service.token), Random(1)
    page = person.look()
    while not await store.results.count():
        page = person.step(page, rng)

    kept = [f"arena:bot:{stage.ids[name]}:logs" for name in "ab"]
    eventually(lambda: service.redis.client.exists(*kept) == 2, "the season's logs")
    logs = [log.text for name in "ab" for log in await store.seat_logs.of(stage.ids[name])]
    began = sorted(float(line) for log in logs for line in log.splitlines())
    turns = await store.practice.turns(person.id)
    meanwhile = [each for each in turns if each.took and began[1] < each.at - each.took < began[-2]]
    pauses = [after - before for before, after in pairwise(began) if after - before > 0.3]
    assert len(pauses) >= len(meanwhile) > 0
    # The bots rest for as long as they have thought.
    assert all(b.at - a.at >= a.took + b.took for a, b in pairwise(meanwhile))
