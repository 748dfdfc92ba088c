import re
import zipfile

import pytest

from arena.errors import InvalidInput, NotFound, Refused
from arena.service.backup import back_up, check_backup, restore
from arena.store.upload_folder import UploadFolder
from tests.end_to_end.running_arena import RunningArena
from tests.files.uploads.samples import BOT, folder
from tests.waiting import eventually

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def saved(arena):
    """The backup of an arena in which one season is over, and another waits for a bot.

    It has an owner, who has uploaded a bot if this machine has a sandbox.
    """
    with arena.client() as client:
        client.set_registration("open")
        owner = {"ARENA_TOKEN": client.add_owner("Ada").token}
        eventually(lambda: not re.search("starting|no runner", client.runtime().problem))
        if client.runtime().runtimes:
            mine = folder(arena.folder / "mine", {"bot.py": BOT + b'    games = ["two-handed"]'})
            arena.run("bot", "submit", mine, "--name", "mine", env=owner)
        else:
            arena.run("bot", "register", "mine", env=owner)
    token = arena.json("bot", "register", "läte [b]")["token"]
    arena.run("league", "create", "duel", "--game", "single-pack", "--entry", "closed")
    arena.run("league", "join", "duel", "läte [b],greedy,counter")
    arena.run("season", "create", "half", "--league", "duel", "--games", 1)
    eventually(lambda: arena.json("season", "show", "half")["played"] == 1)
    file = arena.folder / "arena.zip"
    contents = arena.json("backup", file)
    assert (contents["leagues"], contents["seasons"]) == (2, 2)
    return file, token


def tables(client):
    return client.season("opening"), client.ladder("main"), client.ladder("duel")


def uploaded_files(arena):
    return {file.name: file.read_bytes() for file in arena.data.glob("uploads/*")}


def test_a_running_arena_moves_through_one_file(arena, saved, tmp_path):
    file, token = saved
    assert file.stat().st_mode & 0o077 == 0
    moved = RunningArena(tmp_path)
    moved.run("restore", file)
    with moved, moved.client() as new, arena.client() as old:
        assert new.leagues() == old.leagues()
        eventually(lambda: tables(new) == tables(old), "the workers to rate the same")
        assert new.record("1-1") == old.record("1-1")
        assert (new.owners(), new.registration()) == (old.owners(), old.registration())
        assert new.versions("mine") == old.versions("mine")
        assert uploaded_files(moved) == uploaded_files(arena)

        moved.start_bot("late", "greedy", token=token)
        assert moved.json("season", "show", "half", "--wait")["played"] == 3
        new.register("newcomer")
        assert [bot.name for bot in new.bots()] == [*(bot.name for bot in old.bots()), "newcomer"]

        refusal = moved.run("restore", file, check=False)
        assert (refusal.returncode, refusal.stderr.count("\n")) == (1, 1)
    assert "holds an arena already" in moved.run("restore", file, check=False).stderr

    (moved.data / "endpoints.json").write_text("{}")  # As a power cut leaves it.
    stopped = moved.json("backup", tmp_path / "stopped.zip")
    assert stopped["bots"] == len(arena.json("bot", "list")) + 1


def test_every_kind_of_key_is_restored_or_is_known_to_be_of_the_moment(arena, saved, redis_server):
    def kinds(client):
        return {re.sub(r":([0-9a-f]{64}|[\d -]+)\b", ":N", key) for key in client.keys("arena:*")}

    redis_server.client.flushall()
    arena.run("restore", saved[0], env={"ARENA_REDIS_URL": redis_server.url})
    # `tokens:kept` tells of the old data folder's files: restored, it would revoke their tokens.
    # `fits` are made again by a worker.
    missing = (
        kinds(arena.redis()) - kinds(redis_server.client) - {"arena:tokens:kept", "arena:fits"}
    )
    passing = r"arena:(celery|nudge|referees?|runners?|workers|awake|absent|fence)\b.*"
    passing += r"|arena:arrival:\w+"  # An upload's receipt, for a client that tries again.
    assert [kind for kind in missing if not re.fullmatch(passing, kind)] == []


async def test_a_restore_that_was_cut_short_is_not_used_and_can_be_run_again(
    store, saved, tmp_path
):
    await store.begin_restore()
    with pytest.raises(Refused, match="restore"):
        await store.check_format()
    await restore(store, UploadFolder(tmp_path), saved[0])
    await store.check_format()
    assert await store.results.count() == check_backup(saved[0]).results


async def test_a_backup_that_fails_leaves_the_last_one(store, redis_server, tmp_path):
    file = tmp_path / "arena.zip"
    file.write_bytes(b"the last one")
    redis_server.client.flushall()
    with pytest.raises(Refused, match="holds no arena"):
        await back_up(store, UploadFolder(tmp_path), file)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"the last one"]


def test_a_file_that_is_cut_changed_or_foreign_is_refused(saved, tmp_path):
    whole, file = saved[0].read_bytes(), tmp_path / "bad.zip"
    with zipfile.ZipFile(saved[0]) as archive:
        largest = max(archive.infolist(), key=lambda info: info.compress_size)
    inside = largest.header_offset + largest.compress_size // 2
    for data, cause in (
        (b"", "not a backup"),
        *((whole[:end], "cut short") for end in range(100, len(whole), len(whole) // 50)),
        (whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :], "damaged"),
    ):
        file.write_bytes(data)
        with pytest.raises(InvalidInput, match=cause):
            check_backup(file)
    for part, text, cause in (
        ("notes.txt", "", "not a backup"),
        ("pinochle-arena.json", '{"kind": "pinochle-arena backup", "format": 3}', "upgrade"),
        ("pinochle-arena.json", '{"kind": "pinochle-arena backup", "format": 1}', "missing"),
    ):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(part, text)
        with pytest.raises(InvalidInput, match=cause):
            check_backup(file)
    with pytest.raises(NotFound):
        check_backup(tmp_path / "none.zip")
