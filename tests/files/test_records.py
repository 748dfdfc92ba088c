import json

import pytest

from arena.errors import InvalidInput, NotFound, OverLimit
from arena.files.records import load_record
from arena.limits import limits
from arena.match import seal
from tests.match.playing import record_of

RECORD = record_of("three-handed", 0.05)
DATA, DIGEST = seal(RECORD)
INDENTED = json.dumps(json.loads(DATA), indent=2, ensure_ascii=False)


@pytest.mark.parametrize(
    "data",
    [
        DATA,
        json.dumps(json.loads(DATA), sort_keys=True).encode(),
        INDENTED.replace("\n", "\r\n").encode("utf-8-sig"),
        (INDENTED + "\r\n").encode("utf-16"),
        INDENTED.encode("utf-16-be"),
        INDENTED.encode("cp1252"),
    ],
    ids=["as written", "sorted and escaped", "Notepad", "PowerShell", "no mark", "ANSI"],
)
def test_a_record_is_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "match.json").write_bytes(data)
    assert load_record(tmp_path / "match.json", DIGEST)[:2] == (RECORD, DIGEST)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b"\xef\xbb\xbf\r\n", "it is empty"),
        (DATA[:-100], "it is cut short"),
        (DATA + DATA, "not a match record"),
        (b"<html>", "not a match record"),
        (b"[1, 2]", "not a match record.*got `array`"),
        (b'{"kind": "Pod"}', "not a match record: its `kind` is 'Pod'"),
        (b'{"Kind": "Pod"}', "not a match record: its `kind` is missing"),
        (DATA.replace(b'"format":1,', b""), "its `format` is missing"),
        (DATA.replace(b'"format":1', b'"format":"1"'), "Expected `int`, got `str`.*format"),
        (DATA.replace(b'"format":1', b'"format":1.0'), "Expected `int`, got `float`.*format"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "not plain text"),
        (DATA.replace(b'"format":1', b'"format":3'), "newer than 2.*upgrade"),
        (DATA.replace(b'"pack"', b'"deck"'), "damaged.*`pack`"),
        (DATA.replace(b"ann", b"eve"), "its own digest"),
    ],
    ids=range(15),
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, data, cause):
    (tmp_path / "match.json").write_bytes(data)
    with pytest.raises(InvalidInput, match=rf"match\.json'.*{cause}"):
        load_record(tmp_path / "match.json")


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(NotFound, match="no file"):
        load_record(tmp_path / "match.json")
    with pytest.raises(InvalidInput, match="cannot read"):
        load_record(tmp_path)


def test_a_record_may_be_larger_than_a_settings_file_but_has_its_own_limit(tmp_path):
    path = tmp_path / "match.json"
    path.write_bytes(DATA + b" " * limits().file_bytes)
    assert load_record(path).digest == DIGEST
    with path.open("ab") as file:
        file.truncate(limits().record_bytes + 1)
    with pytest.raises(OverLimit, match="ARENA_MAX_RECORD_BYTES"):
        load_record(path)
