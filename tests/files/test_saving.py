import errno
import json
import os
from zipfile import ZipFile

import pytest

from arena.errors import Refused
from arena.files.backup_file import BackupFile
from arena.files.export import EXPORT, export_lines
from arena.files.records import RECORD
from arena.files.saving import saving
from arena.match import seal
from tests.match.playing import record_of


def save_file(path, data, kind=None):
    with saving(path, kind) as file:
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


def write_record(path):
    save_file(path, seal(record_of()).data, RECORD)


def write_export(path):
    save_file(path, next(export_lines(record_of())), EXPORT)


def write_backup(path):
    with BackupFile.create(path):
        pass


def write_source(path):
    path.write_text('KIND = {"kind": "pinochle-arena match"}')


def write_other_zip(path):
    with ZipFile(path, "w") as archive:
        archive.writestr("bot.py", "my work")


OURS = [write_record, write_export, write_backup]


@pytest.mark.parametrize("write", OURS)
@pytest.mark.parametrize("before", [*OURS, write_source, write_other_zip])
def test_a_file_is_replaced_only_by_one_of_its_own_kind(before, write, tmp_path):
    before(file := tmp_path / "file")
    old, inode = file.read_bytes(), file.stat().st_ino
    if before is write:
        write(file)
        assert file.stat().st_ino != inode
    else:
        with pytest.raises(Refused, match="is already there, and is not"):
            write(file)
        assert file.read_bytes() == old


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", None])
def test_an_empty_file_or_a_record_saved_by_an_editor_may_be_replaced(encoding, tmp_path):
    data = seal(record_of()).data
    text = json.dumps(json.loads(data), indent=2) if encoding else ""
    (file := tmp_path / "match.json").write_text(text, encoding, newline="\r\n")
    write_record(file)
    assert file.read_bytes() == data
