"""The members of an upload that is a folder, or a lone file."""

import os
import stat
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from arena.errors import InvalidInput
from arena.files.text import shown
from arena.files.uploads.members import (
    VENV_MARK,
    Member,
    check_count,
    decoded_name,
    is_litter,
    parts_of,
)
from arena.limits import MIB, Limits


def read_folder(root: Path, limits: Limits) -> list[Member]:
    """It stops at the limit, so that a home folder that is named by mistake is refused at once."""
    members: list[Member] = []
    folders = [root]
    while folders:
        for path in folders.pop().iterdir():
            if is_litter(path.name):
                continue
            status = path.lstat()
            if not stat.S_ISDIR(status.st_mode):
                members.append(member_at(path, path.relative_to(root).as_posix(), status))
                check_count(len(members), limits)
            elif not (path / VENV_MARK).exists():
                folders.append(path)
    return members


def member_at(path: Path, name: str, status: os.stat_result) -> Member:
    parts = parts_of(decoded_name(os.fsencode(name)))
    kind, size = stat.S_IFMT(status.st_mode), status.st_size
    return Member(parts, kind, size, partial(_pieces, path, size))


def unreadable(path: str | Path, error: OSError) -> InvalidInput:
    return InvalidInput(f"cannot read {shown(path)}: {error.strerror}")


def _pieces(path: Path, left: int) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            while (piece := file.read(MIB)) and (left := left - len(piece)) >= 0:
                yield piece
    except OSError as error:
        raise unreadable(path, error) from None
    if left:
        raise InvalidInput(f"{shown(path)} changed while it was being read: try again")
