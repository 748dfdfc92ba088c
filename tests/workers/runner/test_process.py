"""`python -m workers.runner` on a real Redis. Its matches are in end_to_end/test_uploads.py."""

import asyncio
import time
from functools import partial

import pytest

from arena.files.uploads.archive import pack
from arena.service import bots
from arena.store import Store
from arena.store.database import Database, connect
from arena.store.upload_folder import UploadFolder
from tests.harness import Service
from tests.sandbox.bench import working_runtime
from workers.runner.runner import STARTING


@pytest.fixture
def service(tmp_path):
    with Service(tmp_path, referees=0, workers=0) as running:
        yield running


@pytest.fixture
async def store(service):
    async with Store.at(service.redis.url) as opened:
        yield opened


async def reading(read, wanted):
    async with asyncio.timeout(60):
        while not wanted(value := await read()):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return value


async def submit(store, folder, code, uploads):
    """Returns a call that reads the upload."""
    await bots.register(store, "ada")
    bot = (await store.bots.named("ada")).id
    (folder / "bot.py").write_text(code)
    packed = pack(folder / "bot.py", folder / "bot.zip")
    UploadFolder(uploads).put(packed.hash, folder / "bot.zip")
    await store.uploads.add(bot, packed, await store.now())
    return partial(store.uploads.get, bot, packed.hash)


async def test_with_no_sandbox_a_runner_says_why_and_runs_nothing(service, store, tmp_path):
    mark = tmp_path / "it ran"
    upload = await submit(store, tmp_path, f"open({str(mark)!r}, 'w')", tmp_path / "uploads")
    part = service.start_part("workers.runner", PATH=tmp_path)
    [runner] = await reading(store.runners.live, lambda live: live and live[0].problem != STARTING)
    assert runner.slots == 0
    assert "install bubblewrap" in runner.problem or "sandboxes need Linux" in runner.problem
    part.process.terminate()
    assert await asyncio.to_thread(part.process.wait) == 0
    assert ((await upload()).state, mark.exists()) == ("waiting", False)


@pytest.mark.long
async def test_a_runner_that_is_stopped_gives_its_trial_back(service, store, tmp_path):
    await asyncio.to_thread(working_runtime)
    upload = await submit(store, tmp_path, "import time; time.sleep(60)", tmp_path / "uploads")
    part = service.start_part("workers.runner", ARENA_RUNNER_SLOTS=1)
    await reading(upload, lambda now: now.state == "playing")
    assert [(each.slots, each.taken) for each in await store.runners.live()] == [(1, 1)]
    part.process.terminate()
    assert await asyncio.to_thread(part.process.wait) == 0
    assert ((await upload()).state, await store.runners.live()) == ("waiting", [])


async def test_a_runner_that_starts_ends_the_lease_of_one_that_died_here(service, store, tmp_path):
    (tmp_path / "cache/pinochle-arena/runners/dead").mkdir(parents=True)
    async with Store(Database(connect(service.redis.url), lambda: time.time() + 600)) as ahead:
        for runner in ("dead", "elsewhere"):
            await ahead.runners.beat(runner, runner, 1, {})
    service.start_part("workers.runner", PATH=tmp_path, XDG_CACHE_HOME=tmp_path / "cache")
    live = await reading(store.runners.live, lambda live: "dead" not in [each.id for each in live])
    assert "elsewhere" in [each.id for each in live]


@pytest.mark.long
async def test_a_runner_that_cannot_reach_the_uploads_stands_down_until_it_can(
    service, store, tmp_path
):
    await asyncio.to_thread(working_runtime)
    code = "import sample_bots.random_bot as r\nclass B(r.RandomBot): games = ['single-pack']"
    upload = await submit(store, tmp_path, code, tmp_path / "elsewhere")
    service.start_part("workers.runner")
    await reading(store.runners.live, lambda live: live and "ARENA_UPLOADS" in live[0].problem)
    assert (await store.runners.live())[0].slots == 0
    (tmp_path / "elsewhere").rename(tmp_path / "uploads")
    assert (await reading(upload, lambda now: not now.on_trial)).state == "passed"
