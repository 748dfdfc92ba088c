import asyncio
import os
from contextlib import aclosing
from functools import partial

import pytest

from arena.errors import Unavailable
from arena.files.uploads.archive import pack
from arena.sandbox import SandboxLimits, Slot
from arena.store import Upload
from arena.store.upload_folder import UploadFolder
from tests.sandbox.bench import working_runtime
from workers.runner.process import own_folder
from workers.runner.upload_cache import UploadCache

SIZE = 100_000


@pytest.fixture
def uploads(tmp_path):
    return UploadFolder(tmp_path / "uploads")


@pytest.fixture
async def cache(uploads, tmp_path):
    """It has room for two."""
    (tmp_path / "cache").mkdir()
    runtime, core = await asyncio.to_thread(working_runtime), max(os.sched_getaffinity(0))
    async with aclosing(Slot(core, runtime, SandboxLimits(), tmp_path / "cache")) as slot:
        yield partial(UploadCache(uploads, int(2.5 * SIZE)).holding, slot=slot)


@pytest.fixture
def put(uploads, tmp_path):
    def put(letter):
        (tmp_path / "bot.py").write_text(f"# {letter * SIZE}\n")
        hash = pack(tmp_path / "bot.py", tmp_path / "bot.zip").hash
        uploads.put(hash, tmp_path / "bot.zip")
        return Upload("1", hash, "bot.py", 1, 1, 0, 0, "passed")

    return put


async def use(cache, upload):
    async with cache(upload) as bot:
        assert (bot.launch.files / "bot.py").exists()
        return bot.launch.files


async def test_an_upload_is_unpacked_once_however_many_want_it(cache, put):
    upload = put("a")
    assert len({*await asyncio.gather(*(use(cache, upload) for _ in range(3)))}) == 1


async def test_a_full_cache_drops_the_longest_idle_but_none_in_use(cache, put):
    async with cache(put("a")) as held:
        folders = [held.launch.files, await use(cache, put("b")), await use(cache, put("c"))]
        assert [folder.exists() for folder in folders] == [True, False, True]
    folders.append(await use(cache, put("b")))
    assert [folder.exists() for folder in folders] == [False, False, True, True]


async def test_a_failed_fetch_leaves_nothing_and_is_tried_again(cache, put, tmp_path):
    upload = put("a")
    (tmp_path / "uploads" / f"{upload.hash}.zip").unlink()
    with pytest.raises(Unavailable, match="it is not there"):
        await use(cache, upload)
    assert not list((tmp_path / "cache").iterdir())
    await use(cache, put("a"))


def test_a_runner_clears_the_litter_of_the_dead_and_not_of_the_living(tmp_path):
    (dead := tmp_path / "dead" / "bot").mkdir(parents=True)
    with (
        own_folder(tmp_path, "first") as (first, found),
        own_folder(tmp_path, "second") as (second, found_later),
    ):
        assert (found, found_later) == (["dead"], [])
        assert (dead.parent.exists(), first.exists(), second.exists()) == (False, True, True)
    assert (first.exists(), second.exists()) == (False, False)
