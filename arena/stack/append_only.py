"""Telling how to mend the append-only file of the arena's own Redis."""

import os
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

_FOLDER, _MANIFEST = "appendonlydir", "appendonly.aof.manifest"
_CHECKERS = ("redis-check-aof", "valkey-check-aof")


def ends_in_zeros(folder: Path) -> bool:
    """As after a power cut, when the file had grown but its last write had not reached the disk."""
    with suppress(OSError, ValueError, IndexError):
        # Each line is `file NAME seq N type T`, and the last is that of the file in use.
        name = (folder / _FOLDER / _MANIFEST).read_text().splitlines()[-1].split()[1]
        with (folder / _FOLDER / name).open("rb") as file:
            file.seek(-1, os.SEEK_END)
            return file.read() == b"\0"
    return False


def damage(folder: Path, server: Path | None, last_words: str = "") -> str:
    """A message, "cause: fix", if a stopped Redis cannot load its folder, or else nothing."""
    files = folder / _FOLDER
    mend = shlex.join([_checker(server), "--fix", str(files / _MANIFEST)])
    if ends_in_zeros(folder):
        return (
            "Redis's append-only file ends in zeros, as after a power cut: "
            f"cut off the unfinished write with `{mend}`, and answer y"
        )
    if "reading the append only file" in last_words:
        copy = shlex.join(["cp", "-Rp", str(files), f"{files}.damaged"])
        return (
            "Redis's append-only file is damaged: restore a backup, or keep a copy and "
            f"drop all that follows the damage with `{copy} && {mend}`"
        )
    return ""


def _checker(server: Path | None) -> str:
    """The server's own, since a Redis and a Valkey may not read each other's files."""
    if server and (
        beside := shutil.which(server.name.replace("server", "check-aof"), path=server.parent)
    ):
        return beside
    return next(filter(shutil.which, _CHECKERS), _CHECKERS[0])
