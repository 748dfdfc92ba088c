"""Mending, or telling how to mend, the append-only file of the arena's own Redis."""

import mmap
import os
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

_CHECKERS = ("redis-check-aof", "valkey-check-aof")
_MULTI = b"*1\r\n$5\r\nMULTI\r\n"
_EXEC = b"*1\r\n$4\r\nEXEC\r\n"


def ends_in_zeros(folder: Path) -> bool:
    """As after a power cut, when the file had grown but its last write had not reached the disk."""
    if path := _file_in_use(folder):
        with suppress(OSError), path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            return file.read() == b"\0"
    return False


def damage(folder: Path, server: Path | None, last_words: str = "") -> str:
    """A message, "cause: fix", if a stopped Redis cannot load its folder, or else nothing."""
    if not (file := _file_in_use(folder)):
        return ""
    # Not the manifest, as Redis advises: Valkey 9.1's checker fails on its own base file.
    mend = shlex.join([_checker(server), "--fix", str(file)])
    if ends_in_zeros(folder):
        return (
            "Redis's append-only file ends in zeros, as after a power cut: "
            f"cut off the unfinished write with `{mend}`, and answer y"
        )
    if f"reading the append only file {file.name}" in last_words:
        copy = shlex.join(["cp", "-p", str(file), f"{file}.damaged"])
        return (
            "Redis's append-only file is damaged: restore a backup, or keep a copy and "
            f"drop all that follows the damage with `{copy} && {mend}`"
        )
    return ""


def drop_torn_transaction(folder: Path) -> None:
    """Cut off a transaction that Redis was killed in the middle of writing, and never acknowledged.

    Left to itself, Redis cuts off only the last command of it. At the start after that it carries
    out the rest, which would log a result twice, and may lose the next write.
    """
    if not (path := _file_in_use(folder)):
        return
    # An empty file cannot be mapped, and any other damage is for a person to look at.
    with suppress(OSError, ValueError), path.open("r+b") as file:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            # A value may hold the same bytes, so this only tells whether to read it all.
            start = _open_transaction(data) if data.rfind(_MULTI) > data.rfind(_EXEC) else None
        if start is not None:
            file.truncate(start)
            os.fsync(file.fileno())


def _open_transaction(data: mmap.mmap) -> int | None:
    """Where the transaction begins that the file ends in, if it does."""

    def number(mark: bytes) -> int:
        if not (line := data.readline()).startswith(mark) and line:
            raise ValueError(line)
        return int(line[1:]) if line.endswith(b"\n") else 0

    start = None
    while (at := data.tell()) < len(data):
        if data[at : at + len(_MULTI)] == _MULTI:
            start = at
        elif data[at : at + len(_EXEC)] == _EXEC:
            start = None
        for _ in range(number(b"*")):
            data.read(number(b"$") + len(b"\r\n"))
    return start


def _file_in_use(folder: Path) -> Path | None:
    """It is on the manifest's last line, which is `file NAME seq N type i`."""
    files = folder / "appendonlydir"
    with suppress(OSError, ValueError, IndexError):
        return files / (files / "appendonly.aof.manifest").read_text().splitlines()[-1].split()[1]
    return None


def _checker(server: Path | None) -> str:
    """That of a server which we installed is beside it, and not on PATH."""
    if server:
        name = server.name.replace("server", "check-aof")
        if beside := shutil.which(name, path=server.parent):
            return beside
    return next(filter(shutil.which, _CHECKERS), _CHECKERS[0])
