"""What a backup keeps of uploads and owners. The rest is tested on a running arena."""

import io
import zipfile

import pytest

from arena.errors import InvalidInput, Unavailable
from arena.files.uploads import repack
from arena.service import bots
from arena.service.backup import back_up, check_backup, restore
from arena.store.owners import Owner
from arena.store.upload_folder import UploadFolder
from tests.files.uploads.samples import BOT, zipped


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
        trial = await store.uploads.claim_trial("r1")
        if failure is not None:
            await store.uploads.finish_trial(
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
    assert (await store.uploads.claim_trial("r2")).hash == uploads[3].hash
    for upload in uploads:
        moved.fetch(upload.hash, tmp_path / "copy.zip")


async def test_no_backup_is_made_or_taken_that_lacks_an_upload(store, folder, uploads, tmp_path):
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
