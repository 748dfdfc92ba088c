import io
import platform
import sys
from pathlib import Path

import pytest

from arena.errors import InvalidInput
from arena.files.uploads.archive import pack, repack
from tests.files.uploads.samples import BOT, MACOS, WINDOWS, elf, folder, zipped

HELPER = {"helper.py": b"class Memory(dict): ...", "README.md": b"# Mine"}


def packed(files, entry=""):
    return repack(io.BytesIO(zipped(files)), io.BytesIO(), entry)


@pytest.mark.parametrize(
    "source",
    [
        BOT,
        b"from arena import sdk\nclass A(sdk.Bot): ...",
        b"import arena.sdk\nclass A(arena.sdk.Bot): ...",
        b"from arena.sdk import Bot as Base\nclass A(Base): ...",
        b"from arena.sdk import *\nclass A(Bot): ...",
        b"from arena.sdk import Bot\nclass Bot(Bot): ...",
        b"from sample_bots import Greedy\nclass Greedy(Greedy): ...",
        b"from arena.local.learn import PolicyBot\nclass A(PolicyBot): ...",
        b"from arena.sdk import Bot\nclass A(Bot): ...\nclass B(A): ...",
        BOT + b"def broken(:",
        BOT + b"x = " + b"(" * 5000,
        b"WEIGHTS = [" + b"1," * 600_000 + b"]\n" + BOT,
        BOT.decode().replace("\n", "\r\n").encode("utf-8-sig"),
        BOT.decode().encode("utf-16"),
        "# Zoë\n".encode("cp1252") + BOT,
    ],
    ids=lambda source: repr(source[-24:]),
)
def test_the_entry_is_the_one_file_with_a_subclass_of_bot(source):
    files = {"mine.py": source, "main.py": b"print('training')", **HELPER}
    assert packed(files).entry == "mine.py"


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        ({"mine.py": BOT, "test_mine.py": BOT, "tests/stub.py": BOT}, "mine.py"),
        ({"base.py": BOT, "bot.py": b"from base import Cautious\nclass A(Cautious): 1"}, "bot.py"),
        ({"bot.py": BOT, "old.py": BOT}, "bot.py"),
        ({"src/mine.py": BOT, **HELPER}, "src/mine.py"),
        ({"main.py": b"import lib", "test_lib.py": BOT, **HELPER}, "main.py"),
        ({"mine.py": BOT, "engine": elf()}, "mine.py"),
        ({"mine": elf(), "lib.so.1": elf(), "a.o": elf(kind=1), "make": b"#!/bin/sh"}, "mine"),
        ({"mine": elf(), "mine.exe": WINDOWS, "mine-mac": MACOS}, "mine"),
        ({"MINE.PY": b""}, "MINE.PY"),
    ],
)
def test_the_entry_is_chosen_as_its_author_would(files, entry):
    assert packed(files).entry == entry


@pytest.mark.parametrize("entry", ["src/b.py", "src\\b.py", "./src/b.py", "mine/src/b.py"])
def test_a_given_entry_settles_it(entry):
    assert packed({"mine/bot.py": BOT, "mine/src/b.py": BOT}, entry).entry == "src/b.py"


@pytest.mark.parametrize(
    ("files", "entry", "cause"),
    [
        (HELPER, "", "holds no bot"),
        ({"notes.txt": b"MZ is not enough"}, "", "'notes.txt' is no bot"),
        (
            {"a.py": BOT, "b.py": BOT},
            "",
            r"several bots \('a.py', 'b.py'\): choose one with --entry",
        ),
        ({"new.py": BOT + b"(", "old.py": BOT}, "", "several bots"),
        ({"a": elf(), "b": elf()}, "", "several bots"),
        ({"bot.py": BOT}, "bott.py", "no file 'bott.py' to be its entry; did you mean 'bot.py'"),
        ({"bot.py": BOT}, "../bot.py", "leads outside"),
        ({"bot.py": BOT, **HELPER}, "README.md", "'README.md' is no bot"),
        ({"a.exe": WINDOWS, "a.dll": WINDOWS, **HELPER}, "", "'a.exe' is a program for Windows"),
        ({"a": MACOS}, "", "'a' is a program for macOS"),
        ({"a": elf(abi=9)}, "", "another kind of Unix"),
    ],
)
def test_an_upload_with_no_clear_entry_for_linux_is_refused(files, entry, cause):
    with pytest.raises(InvalidInput, match=cause):
        packed(files, entry)


def test_an_executable_tells_its_processor():
    found = [packed({"a": each}).processor for each in (elf(), elf(183), elf(3, bits=32), elf(999))]
    assert found == ["x86_64", "aarch64", "i686", "ELF machine 999"]


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a Linux executable")
def test_a_real_executable_is_known_to_be_for_this_machine():
    assert pack(Path(sys.executable), io.BytesIO()).processor == platform.machine()


def test_nothing_in_an_upload_is_run(tmp_path):
    mark = tmp_path / "ran"
    root = folder(tmp_path / "mine", {"a.py": BOT + f"open({str(mark)!r}, 'w')".encode(), **HELPER})
    assert pack(root, io.BytesIO()).entry == "a.py"
    assert not mark.exists()


C_BOT = b'int main(void) { return !"isready"; }'


@pytest.mark.parametrize(
    ("files", "entry", "language"),
    [
        ({"Mine.CPP": b""}, "Mine.CPP", "cpp"),
        ({"a.c": C_BOT, "util.c": b"int f;", "a.out": elf(), "main.py": b"1"}, "a.c", "c"),
        ({"bot.c": C_BOT, "train.c": b"int main() {}"}, "bot.c", "c"),
        ({"grpc.c": b"int main() {}", "built": elf()}, "built", ""),
        ({"mine.py": BOT, "fast.c": C_BOT}, "mine.py", ""),
        (
            {"a.js": b"isready", "b.js": b"", "node_modules/x/i.js": b"isready"},
            "a.js",
            "javascript",
        ),
        ({"lines.py": b"'isready'", "util.py": b""}, "lines.py", ""),
    ],
)
def test_source_that_reads_lines_is_found_by_its_main(files, entry, language):
    assert (packed(files).entry, packed(files).language) == (entry, language)


@pytest.mark.parametrize("others", [{}, {"weights.json": b"1"}])
def test_a_notebook_is_told_how_to_export_itself(others):
    with pytest.raises(InvalidInput, match=r"`jupyter nbconvert --to script 'my.ipynb'`"):
        packed({"my.ipynb": b"{}", **others})
