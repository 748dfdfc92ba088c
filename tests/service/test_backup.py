"""What a backup keeps of each kind of key. The commands are tested on a running arena."""

import io
import zipfile

import pytest

from arena.errors import InvalidInput, Unavailable
from arena.files.uploads.archive import repack
from arena.league import Luck
from arena.service import bots
from arena.service.backup import back_up, check_backup, restore
from arena.service.rating import ratings
from arena.service.season import rulings
from arena.service.viewing import matches
from arena.store.backup import take_snapshot
from arena.store.owners import Owner
from arena.store.upload_folder import UploadFolder
from arena.units import DAY_SECONDS
from tests.files.uploads.samples import BOT, zipped
from tests.service.ladder import LEAGUE, Ladder
from tests.store.keys import lost_keys


@pytest.fixture
def folder(tmp_path):
    return UploadFolder(tmp_path / "uploads")


@pytest.fixture
async def uploads(store, folder, clock):
    """Of an owner's bot, in order: current, passed, failed, playing and waiting."""
    await store.owners.add(Owner(await store.owners.new_id("Ada"), "Ada"), "her token")
    await store.owners.set_registration("invitation", "a code", 5)
    await bots.register(store, "mine", owner="1")
    for number, failure in enumerate(("", "", "it broke", None, None)):
        clock.seconds += 0.123456
        await store.runners.beat("r1", "here", 1, {})
        packed = repack(io.BytesIO(zipped({"bot.py": BOT + b"#" * number})), file := io.BytesIO())
        folder.put(packed.hash, file)
        await store.uploads.add("1", packed, clock())
        trial = await store.trials.claim("r1")
        if failure is not None:
            await store.trials.finish(
                "r1", trial, failure=failure, output="é", games=["standard"] * number
            )
    await store.uploads.choose((await store.uploads.versions("1"))[0])
    return await store.uploads.versions("1")


async def test_versions_their_files_their_trials_and_their_owners_are_restored(
    store, redis_server, folder, uploads, tmp_path
):
    async def state():
        owners = store.owners
        people = await owners.all(), await owners.registration(), await store.bots.of_owner("1")
        return people, await store.tokens.caller("her token"), await store.uploads.current()

    before, file, moved = (
        await state(),
        tmp_path / "arena.zip",
        UploadFolder(f"memory://{tmp_path}"),
    )
    assert (await back_up(store, folder, file)).uploads == check_backup(file).uploads == 5
    keys = set(redis_server.client.keys())
    redis_server.client.flushall()
    await restore(store, moved, file)

    assert await state() == before
    lost = keys - set(redis_server.client.keys())
    assert {key for key in lost if not key.startswith("arena:runner")} == {"arena:trials:playing"}
    restored = await store.uploads.versions("1")
    assert (restored[:3], restored[3].state, restored[4]) == (uploads[:3], "waiting", uploads[4])
    await store.runners.beat("r2", "there", 1, {})
    assert (await store.trials.claim("r2")).hash == uploads[3].hash
    for upload in uploads:
        moved.fetch(upload.hash, tmp_path / "copy.zip")


async def test_ladder_matches_challenges_voids_luck_and_budgets_are_restored(
    store, clock, redis_server, folder, tmp_path
):
    async def state():
        ids = ["0-1", "0-2", "0-3", "0-4", "1-1"]
        return (
            await ladder.log(),
            [await ladder.match(id) for id in ids],
            [await matches.record(store, id) for id in ids],
            await ratings.ladder(store, LEAGUE),
            (await ladder.why("a"))["games_today"],
            await store.casual.challenges_today(ladder.ids["a"], clock()),
        )

    await (ladder := Ladder(store, clock)).open("ab")
    await ladder.season("ab")
    await ladder.round()
    await ladder.work()
    opened, result, record = await ladder.play(*await ladder.leases())
    await opened.finish(result, record, keep_days=3)
    await store.amendments.add(Luck("0-1", ((0.25, -0.25),) * 4))
    await ladder.round()
    await ladder.challenge("a", "b")
    await ladder.round()
    await rulings.replay(store, "0-2", "a power cut")
    await rulings.void(store, "1-1", "the wrong version")
    while "0-4" not in [entry.match for entry in await ladder.log()]:
        await ladder.round()
    await ladder.work()
    [unfinished] = await ladder.leased()

    before, file = await state(), tmp_path / "arena.zip"
    assert await lost_keys(store, redis_server.client, folder, file) == []
    check_backup(file)

    assert await state() == before
    assert 2 * DAY_SECONDS < await store.matches.record_kept_for("0-1") <= 3 * DAY_SECONDS
    assert await store.matches.record_kept_for("0-2") == 0
    assert "0-1" in [each.id for each in (await matches.list_casual(store, LEAGUE, "a")).matches]
    await ladder.connect("ab")
    await ladder.work()
    assert await ladder.leased() == [f"0-{int(unfinished[2:]) + 1}"]


async def test_a_replay_that_is_ordered_during_a_backup_is_left_out_with_its_void(
    stage, store, redis_server, folder, tmp_path, monkeypatch
):
    async def and_then_a_replay(store):
        taken = await take_snapshot(store)
        await rulings.replay(store, "1-1", "a power cut")
        return taken

    await stage.season("ab")
    await stage.connect("ab")
    await stage.finish_all()
    before = await stage.show()
    monkeypatch.setattr("arena.service.backup.take_snapshot", and_then_a_replay)
    await back_up(store, folder, file := tmp_path / "arena.zip")
    redis_server.client.flushall()
    await restore(store, folder, file)
    assert await stage.show() == before


async def test_a_void_keeps_its_place_in_the_log_on_a_redis_that_knows_no_script(
    stage, store, redis_server, folder, tmp_path, monkeypatch
):
    monkeypatch.setattr("arena.service.backup._RESULTS_AT_ONCE", 2)
    await stage.season("abc")
    await stage.connect("abc", tables=2)
    await stage.work()
    for number, lease in enumerate(await stage.leases()):
        if number == 2:
            await rulings.void(store, "1-1", "the wrong version")
        await stage.finish(lease)
    before = await stage.log()
    await back_up(store, folder, file := tmp_path / "arena.zip")
    redis_server.client.flushall()
    redis_server.client.script_flush()
    await restore(store, folder, file)
    assert await stage.log() == before


async def test_no_backup_is_made_of_the_wrong_folder_or_taken_if_it_has_lost_an_upload(
    store, folder, uploads, tmp_path
):
    file, changed = tmp_path / "arena.zip", tmp_path / "changed.zip"
    with pytest.raises(Unavailable, match="ARENA_UPLOADS"):
        await back_up(store, UploadFolder(tmp_path / "elsewhere"), file)
    assert not file.exists()

    await back_up(store, folder, file)
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    first, second = (f"uploads/{upload.hash}.zip" for upload in uploads[:2])
    without = {name: data for name, data in parts.items() if name != first}
    for damaged, cause in ((without, "missing"), (parts | {first: parts[second]}, "hash")):
        changed.write_bytes(zipped(damaged))
        with pytest.raises(InvalidInput, match=f"damaged in {first}: .*{cause}"):
            check_backup(changed)
