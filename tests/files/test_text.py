import pytest

from arena.errors import InvalidInput, NotFound, OverLimit
from arena.files.text import read_text
from arena.limits import limits

TEXT = 'name = "Café – 5 €"\n# two\n'


@pytest.fixture
def saved(tmp_path):
    def save(data):
        path = tmp_path / "file.txt"
        path.write_bytes(data)
        return path

    return save


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_is_the_same_however_it_was_saved(saved, encoding, line_end):
    assert read_text(saved(TEXT.replace("\n", line_end).encode(encoding))) == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text", ["Name\n½ Ng\n", "Name\nŸ Ÿ\n", 'name\xa0=\xa0"Æsa"\n', "Name\tTeam\nO'Neil É\t€5\n"]
)
def test_a_short_text_of_unusual_letters_is_not_taken_for_another_encoding(saved, text, encoding):
    assert read_text(saved(text.replace("\n", "\r\n").encode(encoding))) == text


def test_a_big_endian_mark_and_a_closing_ctrl_z_are_dropped(saved):
    assert read_text(saved(f"\ufeff{TEXT}\x1a".encode("utf-16-be"))) == TEXT


def test_an_empty_file_is_empty_text(saved):
    assert read_text(saved(b"")) == ""


@pytest.mark.parametrize(
    "data",
    [
        b"PK\x03\x04\x14\x00 a zip file",
        TEXT.encode("utf-16")[:-1],
        b"\x81\x8d",
        TEXT.encode("utf-8-sig") + TEXT.encode("cp1252"),
    ],
)
def test_what_is_not_text_is_refused(saved, data):
    with pytest.raises(InvalidInput, match="not plain text"):
        read_text(saved(data))


def test_a_file_may_be_as_long_as_the_limit_and_no_longer(saved):
    most = limits().file_bytes
    assert len(read_text(saved(b"a" * most))) == most
    with pytest.raises(OverLimit, match="ARENA_MAX_FILE_BYTES"):
        read_text(saved(b"a" * (most + 1)))


def test_a_missing_file_a_folder_and_an_impossible_name_are_refused(tmp_path):
    with pytest.raises(NotFound, match=r"no file .*absent"):
        read_text(tmp_path / "absent")
    with pytest.raises(InvalidInput, match="cannot read"):
        read_text(tmp_path)
    with pytest.raises(InvalidInput, match="cannot be the name"):
        read_text("a\0b")
