import os
import stat

import pytest

from arena.errors import Refused
from arena.settings import DataFolder
from arena.stack.folder import claimed, kept_token


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_folder_in_use_is_refused_and_left_as_it_is(tmp_path):
    folder = DataFolder(tmp_path)
    with claimed(folder):
        folder.endpoints.touch()
        with pytest.raises(Refused, match=rf"in use .*process {os.getpid()}\)"), claimed(folder):
            pass
        assert folder.endpoints.exists()
    assert not folder.endpoints.exists()
    with claimed(folder):
        pass


@pytest.mark.parametrize(("holds", "expected"), [((), 0o700), (("notes.txt",), 0o755)])
def test_a_folder_is_made_private_unless_it_holds_other_things(tmp_path, holds, expected):
    tmp_path.chmod(0o755)
    for name in holds:
        (tmp_path / name).touch()
    with claimed(DataFolder(tmp_path)):
        assert mode(tmp_path) == expected


def test_a_file_is_no_data_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Refused, match="it is a file"), claimed(DataFolder(tmp_path / "file")):
        pass


def test_a_token_is_made_once_and_kept_privately(tmp_path):
    path = tmp_path / "token"
    assert kept_token(path, lambda: "first") == kept_token(path, lambda: "second") == "first"
    assert mode(path) == 0o600


@pytest.mark.parametrize("damage", [b"", b"\0\0\0", b"\xff\xfe", b"two words"])
def test_a_damaged_token_is_replaced(tmp_path, damage):
    (tmp_path / "token").write_bytes(damage)
    assert kept_token(tmp_path / "token", lambda: "new") == "new"
    assert (tmp_path / "token").read_text() == "new\n"
