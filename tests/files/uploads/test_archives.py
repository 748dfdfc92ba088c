import io
import os
import random
import stat
import struct
import zipfile
import zlib
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import InvalidInput, NotFound, OverLimit
from arena.files.uploads.archive import hash_of, pack, repack, unpack
from arena.limits import Limits
from tests.files.uploads.samples import BOT, RawName, elf, folder, special, zipped

CLEAN = {"my_bot.py": BOT, "données/weights.bin": bytes(range(256)), "tool": elf()}
WEIGHTS = CLEAN["données/weights.bin"]
OTHERS = {"my_bot.py": BOT, "tool": elf()}
LITTER = {
    ".DS_Store": b"x",
    "données/Thumbs.db": b"x",
    "._my_bot.py": b"x",
    "Icon\r": b"",
    ".git/config": b"x",
    "__pycache__/my_bot.cpython-311.pyc": b"x",
    ".venv/lib/other_bot.py": BOT,
    "venv/lib/big": bytes(10_000),
    "env/pyvenv.cfg": b"home = /usr",
    "env/lib/another_bot.py": BOT,
}
TIGHT = Limits(upload_files=3, unpacked_bytes=1000)


def repacked(data, **options):
    return repack(io.BytesIO(data), io.BytesIO(), **options)


def under(top, files):
    return {f"{top}{name}": data for name, data in files.items()}


def unicode_path(raw, name):
    field = struct.pack("<BL", 1, zlib.crc32(raw)) + name.encode()
    return RawName(raw, struct.pack("<HH", 0x7075, len(field)) + field)


def stated_hash(entry, files):
    lines = [entry, *(f"{sha256(files[name]).hexdigest()}  {name}" for name in sorted(files))]
    return sha256("".join(f"{line}\n" for line in lines).encode()).hexdigest()


HASH = stated_hash("my_bot.py", CLEAN)
HABITS = {
    "plain": CLEAN,
    "in another order": dict(reversed(CLEAN.items())),
    "wrapped": {"mine/": b"", **under("mine/", CLEAN)},
    "wrapped twice": under("mine/mine/", CLEAN),
    "from dot": under("./", CLEAN),
    "on macOS": {**under("mine/", CLEAN), "__MACOSX/mine/._tool": b"x", ".DS_Store": b"x"},
    "with litter": under("mine/", CLEAN | LITTER),
    "with a venv's links": CLEAN | {special(".venv/bin/python"): b"/usr/bin/python3"},
    "with backslashes": {"mine\\": b""}
    | {name.replace("/", "\\"): data for name, data in under("mine/", CLEAN).items()},
    "decomposed": OTHERS | {"donne\u0301es/weights.bin": WEIGHTS},
    "in unmarked UTF-8": OTHERS | {RawName("donne\u0301es/weights.bin".encode()): WEIGHTS},
    "in DOS's code page": OTHERS | {RawName("données/weights.bin".encode("cp850")): WEIGHTS},
    "with a second name": OTHERS | {unicode_path(b"donn_es/w", "données/weights.bin"): WEIGHTS},
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_zip_has_the_hash_of_its_clean_folder_however_it_was_made(habit):
    packed = repacked(zipped(HABITS[habit]), within=TIGHT)
    assert (packed.hash, packed.entry, packed.files) == (HASH, "my_bot.py", 3)


def test_a_folder_loses_its_litter_and_a_zip_file_is_known_by_its_content(tmp_path):
    root = folder(tmp_path / "mine", CLEAN | LITTER)
    (root / ".venv/python").symlink_to("nowhere")
    (tmp_path / "link").symlink_to(root)
    (tmp_path / "download").write_bytes(zipped(CLEAN, zipfile.ZIP_STORED))
    for name in ("mine", "link", "download"):
        assert pack(tmp_path / name, io.BytesIO(), within=TIGHT).hash == HASH


def test_a_lone_file_is_the_same_as_a_folder_that_holds_only_it(tmp_path):
    root = folder(tmp_path, {"my_bot.py": BOT})
    assert pack(root / "my_bot.py", io.BytesIO()) == pack(root, io.BytesIO())


def test_the_hash_changes_with_a_byte_a_name_or_the_entry():
    hashes = {
        HASH,
        repacked(zipped(CLEAN | {"my_bot.py": BOT + b" "})).hash,
        repacked(zipped(OTHERS | {"données/weights2.bin": WEIGHTS})).hash,
        repacked(zipped(CLEAN), entry="tool").hash,
    }
    assert len(hashes) == 4


def test_a_canonical_zip_unpacks_for_any_user_and_packs_again_as_itself(tmp_path):
    archive, into = tmp_path / "upload.zip", tmp_path / "into"
    packed = repack(io.BytesIO(zipped(under("mine/", CLEAN))), archive)
    mask = os.umask(0o077)
    try:
        assert unpack(archive, into) == "my_bot.py"
    finally:
        os.umask(mask)
    modes = {str(p.relative_to(into)): stat.S_IMODE(p.stat().st_mode) for p in into.rglob("*")}
    assert modes == dict.fromkeys(CLEAN, 0o644) | {"données": 0o755, "tool": 0o755}
    assert {name: (into / name).read_bytes() for name in CLEAN} == CLEAN
    assert packed.size == archive.stat().st_size
    assert pack(into, io.BytesIO()) == pack(archive, io.BytesIO()) == packed
    assert hash_of(io.BytesIO(archive.read_bytes())) == HASH


def beside_a_bot(name, data=b"data" * 100, **options):
    return zipped([("bot.py", BOT), (name, data)], **options)


BAD = {
    "empty": (b"", "not a zip"),
    "a tar": (b"\x1f\x8b" + bytes(100), "not a zip"),
    "cut off": (zipped(CLEAN)[:-30], "cut off"),
    "cut off after a zip in it": (
        zipped({"a.jar": zipped(CLEAN)}, zipfile.ZIP_STORED)[:-30],
        "cut off",
    ),
    "no files": (zipped({}), "holds no files"),
    "only litter": (zipped({".DS_Store": b""}), "holds no files"),
    "a wrong checksum": (beside_a_bot("a", CRC=1), "damaged: 'a'"),
    "larger than it says": (beside_a_bot("a", bytes(10**7), file_size=10), "damaged: 'a'"),
    "smaller than it says": (beside_a_bot("a", file_size=10**6), "damaged: 'a'"),
    "overlapping": (beside_a_bot("a", compress_size=10**5), "overlap"),
    "encrypted": (beside_a_bot("a", flag_bits=1), "'a' is encrypted"),
    "in bzip2": (beside_a_bot("a", method=zipfile.ZIP_BZIP2), "other than Deflate"),
    "a link": (beside_a_bot(special("a"), b"../x"), "'a' is a link"),
    "a device": (beside_a_bot(special("a", stat.S_IFCHR)), "'a' is a device"),
    "absolute": (beside_a_bot("/a"), "leads outside"),
    "on a drive": (beside_a_bot("C:\\a"), "leads outside"),
    "upward": (beside_a_bot("b/../../a"), "leads outside"),
    "upward on Windows": (beside_a_bot("..\\a"), "leads outside"),
    "upward from litter": (beside_a_bot(".git/../../a"), "leads outside"),
    "a nul": (beside_a_bot(RawName(b"a\0b")), "control character"),
    "a new line": (beside_a_bot("a\nb"), "control character"),
    "a long name": (beside_a_bot("é" * 128), "too long"),
    "a deep path": (beside_a_bot("a/" * 40 + "b"), "too long"),
    "a name twice": (beside_a_bot("bot.py"), "two files named 'bot.py'"),
    "two spellings": (zipped({"é.py": BOT, "e\u0301.py": BOT}), "two files named 'é.py'"),
    "a file as a folder": (beside_a_bot("bot.py/a"), "a file and a folder named 'bot.py'"),
}


@pytest.mark.parametrize("flaw", BAD)
def test_a_bad_zip_is_refused_with_its_cause(flaw):
    data, cause = BAD[flaw]
    with pytest.raises(InvalidInput, match=cause):
        repacked(data)


@pytest.mark.parametrize(
    ("limit", "most"), [("upload_files", 2), ("unpacked_bytes", len(BOT) + 400)]
)
def test_an_upload_may_reach_a_limit_but_not_pass_it(limit, most):
    assert repacked(beside_a_bot("a"), within=Limits(**{limit: most})).files == 2
    with pytest.raises(OverLimit, match=f"ARENA_MAX_{limit.upper()}"):
        repacked(beside_a_bot("a"), within=Limits(**{limit: most - 1}))


def test_a_zip_that_would_expand_too_far_is_refused_before_any_of_it_is_written():
    target = io.BytesIO()
    with pytest.raises(OverLimit, match="1,099,511,627,"):
        repack(io.BytesIO(beside_a_bot("a", file_size=1 << 40)), target)
    assert not target.getvalue()


def test_packing_stops_soon_after_the_packed_limit(tmp_path):
    root = folder(tmp_path, {"bot.py": BOT, "weights": random.Random(1).randbytes(5 << 20)})
    target = io.BytesIO()
    with pytest.raises(OverLimit, match="ARENA_MAX_UPLOAD_BYTES"):
        pack(root, target, within=Limits(upload_bytes=1000))
    assert len(target.getvalue()) < 2 << 20


def test_a_directory_of_millions_of_files_is_refused_unread():
    size = 20 << 20
    end = b"PK\5\6" + struct.pack("<4H2LH", 0, 0, 1, 1, size, 0, 0)
    with pytest.raises(OverLimit, match="10,000 files"):
        repacked(bytes(size) + end)


def test_a_folder_with_a_link_or_a_pipe_is_refused_and_so_is_a_missing_one(tmp_path):
    root = folder(tmp_path / "mine", {"bot.py": BOT})
    os.mkfifo(root / "pipe")
    for path in (root, root / "pipe"):
        with pytest.raises(InvalidInput, match="'pipe' is a device, a pipe"):
            pack(path, io.BytesIO())
    (root / "pipe").unlink()
    (root / "loop").symlink_to(root)
    with pytest.raises(InvalidInput, match="'loop' is a link"):
        pack(root, io.BytesIO())
    with pytest.raises(NotFound, match="no file or folder"):
        pack(tmp_path / "none", io.BytesIO())


WHOLE = zipped(CLEAN)


@given(st.lists(st.tuples(st.integers(0, len(WHOLE) - 1), st.integers(0, 255)), max_size=4))
def test_a_zip_with_changed_bytes_is_refused_in_one_line_or_packs_soundly(changes):
    data, target, refusal = bytearray(WHOLE), io.BytesIO(), ""
    for place, byte in changes:
        data[place] = byte
    try:
        assert repack(io.BytesIO(data), target).hash == hash_of(target)
    except (InvalidInput, OverLimit) as error:
        refusal = str(error)
    assert refusal.isprintable()
