"""`arena backup` when a file is lost, and when it is stopped."""

import io
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from arena.files.uploads.archive import repack
from arena.service import bots
from arena.store.upload_folder import UploadFolder
from tests.service.arriving import zip_of
from tests.waiting import eventually


@pytest.fixture
async def files(store, redis_server, offline, monkeypatch, tmp_path):
    """That of each bot's one upload."""
    monkeypatch.setenv("ARENA_REDIS_URL", redis_server.url)
    found = {}
    for name in ("ada", "bo", "cy"):
        await bots.register(store, name)
        packed = repack(io.BytesIO(zip_of(name.encode())), file := io.BytesIO())
        UploadFolder(tmp_path / "uploads").put(packed.hash, file)
        await store.uploads.add((await store.bots.named(name)).id, packed, 1)
        found[name] = tmp_path / f"uploads/{packed.hash}.zip"
    return found


def test_lost_files_are_named_and_the_rest_is_saved_and_restored(
    offline, files, redis_server, tmp_path
):
    files["ada"].unlink()
    files["bo"].write_bytes(files["bo"].read_bytes()[:-30])
    status, out, err = offline.run("backup", "arena.zip")
    assert (status, out.endswith("1 upload, but not 2 lost uploads.\n")) == (0, True)
    for name, line in zip(("ada", "bo"), err.splitlines(), strict=True):
        assert f"version {files[name].name[:12]} of {name}" in line
        assert line.endswith(f"arena bot submit PATH --name {name}")

    redis_server.client.flushall()
    restored = offline.json("restore", "arena.zip", "--data", "moved")
    assert (restored["bots"], [each["bot"] for each in restored["missing"]]) == (3, ["ada", "bo"])
    assert [each.name for each in tmp_path.glob("moved/uploads/*")] == [files["cy"].name]


@pytest.mark.long
def test_the_nightly_script_keeps_older_backups_while_a_file_is_lost(files, tmp_path):
    (old := tmp_path / "arena-20200101T040000Z.zip").touch()
    os.utime(old, (0, 0))
    script = [Path(__file__).parents[2] / "deploy/arena-backup", tmp_path]
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    files["ada"].rename(tmp_path / "aside")
    assert (subprocess.run(script, env=env, check=False).returncode, old.exists()) == (1, True)
    (tmp_path / "aside").rename(files["ada"])
    assert (subprocess.run(script, env=env, check=False).returncode, old.exists()) == (0, False)


@pytest.mark.long
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_stopped_backup_leaves_no_draft(offline, files, tmp_path, number):
    def drafts():
        return list(tmp_path.glob(".arena-*"))

    def next_run():
        offline.text("backup", "next.zip", "--data", "elsewhere")

    shutil.copytree(tmp_path / "uploads", tmp_path / "elsewhere/uploads")
    files["cy"].unlink()
    os.mkfifo(files["cy"])  # The backup waits here.
    command = [sys.executable, "-P", "-m", "arena", "backup", "arena.zip"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            eventually(drafts, "the draft")
            next_run()
            assert len(drafts()) == 1
            process.send_signal(number)
            said = process.communicate()[1]
        finally:
            process.kill()
    if number == signal.SIGKILL:
        next_run()
    else:
        assert said == "arena: stopped early: run the command again\n"
    assert not drafts()
    assert not (tmp_path / "arena.zip").exists()
