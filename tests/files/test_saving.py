import errno
import os

import pytest

from arena.errors import Refused
from arena.files.saving import saving


def save_file(path, data):
    with saving(path) as file:
        file.write(data)


def test_a_file_is_replaced_and_nothing_else_is_left(tmp_path):
    file = tmp_path / "match.json"
    file.write_bytes(b"old and long")
    save_file(file, b"new")
    assert file.read_bytes() == b"new"
    assert list(tmp_path.iterdir()) == [file]


def test_a_full_disk_leaves_the_old_file_as_it_was(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = tmp_path / "match.json"
    file.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refused, match=r"match\.json.*No space left"):
        save_file(file, b"new")
    assert file.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [file]


def test_a_link_is_followed_not_replaced(tmp_path):
    link = tmp_path / "latest.json"
    link.symlink_to("match.json")
    save_file(link, b"new")
    assert link.is_symlink()
    assert (tmp_path / "match.json").read_bytes() == b"new"


@pytest.mark.parametrize(
    ("name", "reason"),
    [(".", "it is a folder"), ("pipe", "not an ordinary file"), ("no/such", "No such file")],
)
def test_a_place_that_cannot_hold_a_file_is_refused(tmp_path, name, reason):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Refused, match=reason):
        save_file(tmp_path / name, b"new")
    assert [each.is_fifo() for each in tmp_path.iterdir()] == [True]
