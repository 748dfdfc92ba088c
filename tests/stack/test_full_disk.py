"""On a small disk of the test's own, which is really filled."""

import subprocess
import sys
from contextlib import suppress
from itertools import count

import pytest

from arena.errors import Refused, Unavailable
from arena.files.disk import full_disk, full_disk_under
from arena.settings import DataFolder
from arena.stack import doctor
from arena.stack.folder import claimed
from arena.stack.lifecycle import redis_of
from tests.harness import free_port


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m,nr_inodes=50", "tmpfs", folder]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "filling").write_bytes(bytes(3 << 20))


def test_a_disk_is_full_with_no_bytes_or_no_inodes_left(disk):
    assert full_disk(disk / "missing", disk) == ""
    fill(disk)
    assert f"'{disk}' is full (0 KiB left)" in full_disk(disk / "missing", disk)
    (disk / "filling").unlink()
    with suppress(OSError):
        for number in count():
            (disk / str(number)).touch()
    assert "inodes" in full_disk(disk)


def test_uploads_may_be_on_a_disk_of_their_own(disk, tmp_path, monkeypatch):
    fill(disk)
    assert full_disk_under(DataFolder(tmp_path)) == ""
    monkeypatch.setenv("ARENA_UPLOADS", str(disk))
    assert str(disk) in full_disk_under(DataFolder(tmp_path))


def test_the_doctor_names_it_first_even_with_no_redis(disk, monkeypatch):
    monkeypatch.setenv("ARENA_REDIS_URL", f"redis://127.0.0.1:{free_port()}")
    fill(disk)
    first = next(doctor.examine(DataFolder(disk)))
    assert (first.check, first.state, first.fix) == ("disk", "failed", "free some space on it")


def test_a_data_folder_that_cannot_be_claimed_says_why(disk):
    fill(disk)
    with pytest.raises(Refused, match="its disk is full"), claimed(DataFolder(disk)):
        pass


def test_a_redis_that_cannot_even_log_is_given_up_with_the_cause(disk):
    with claimed(folder := DataFolder(disk)):
        fill(disk)
    with (
        pytest.raises(Unavailable, match=r"redis cannot start: .* is full"),
        redis_of(folder, print, create=True),
    ):
        pass


def test_status_names_it_though_no_arena_answers(disk, monkeypatch):
    monkeypatch.delenv("ARENA_URL", raising=False)
    monkeypatch.setenv("ARENA_DATA", str(disk))
    fill(disk)
    ran = subprocess.run([sys.executable, "-m", "arena", "status"], capture_output=True, text=True)
    assert (ran.returncode, "is full (0 KiB left)" in " ".join(ran.stderr.split())) == (1, True)
