import asyncio

import pytest

from arena.errors import Unavailable
from arena.files.uploads import pack
from arena.store.upload_folder import UploadFolder
from workers.runner.home import own_folder
from workers.runner.shelf import Shelf

SIZE = 100_000


@pytest.fixture
def uploads(tmp_path):
    return UploadFolder(tmp_path / "uploads")


@pytest.fixture
def shelf(uploads, tmp_path):
    """It has room for two."""
    (tmp_path / "shelf").mkdir()
    return Shelf(uploads, tmp_path / "shelf", int(2.5 * SIZE))


@pytest.fixture
def put(uploads, tmp_path):
    def put(letter):
        (tmp_path / "bot.py").write_text(f"# {letter * SIZE}\n")
        hash = pack(tmp_path / "bot.py", tmp_path / "bot.zip").hash
        uploads.put(hash, tmp_path / "bot.zip")
        return hash

    return put


async def use(shelf, hash):
    async with shelf.holding(hash) as bot:
        assert (bot.folder / bot.entry).exists()
        return bot.folder


async def test_an_upload_is_unpacked_once_however_many_want_it(shelf, put):
    hash = put("a")
    assert len({*await asyncio.gather(*(use(shelf, hash) for _ in range(3)))}) == 1


async def test_a_full_shelf_drops_the_longest_idle_but_none_in_use(shelf, put):
    async with shelf.holding(put("a")) as held:
        folders = [held.folder, await use(shelf, put("b")), await use(shelf, put("c"))]
        assert [folder.exists() for folder in folders] == [True, False, True]
    folders.append(await use(shelf, put("b")))
    assert [folder.exists() for folder in folders] == [False, False, True, True]


async def test_a_failed_fetch_leaves_nothing_and_is_tried_again(shelf, put, tmp_path):
    hash = put("a")
    (tmp_path / "uploads" / f"{hash}.zip").unlink()
    with pytest.raises(Unavailable, match="it is not there"):
        await use(shelf, hash)
    assert not list((tmp_path / "shelf").iterdir())
    await use(shelf, put("a"))


def test_a_runner_clears_the_litter_of_the_dead_and_not_of_the_living(tmp_path):
    (dead := tmp_path / "dead" / "bot").mkdir(parents=True)
    with own_folder(tmp_path, "first") as first, own_folder(tmp_path, "second") as second:
        assert (dead.parent.exists(), first.exists(), second.exists()) == (False, True, True)
    assert (first.exists(), second.exists()) == (False, False)
