"""Which files belong to an upload, and under what names, wherever it was made."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.errors import InvalidInput, OverLimit, quoted
from arena.files.text import shown, unreadable
from arena.limits import Limits
from arena.units import MIB

VENV_MARK = "pyvenv.cfg"

_LITTER = re.compile(
    r"__MACOSX|\.DS_Store|\._.*|Icon\r|Thumbs\.db|desktop\.ini|\.?venv|\.git|\.hg|\.svn|\.idea"
    r"|\.vscode|__pycache__|\.(pytest|mypy|ruff)_cache|\.ipynb_checkpoints",
    re.IGNORECASE,
)
_LONGEST_NAME, _LONGEST_PATH, _DEEPEST = 255, 1024, 32

Parts = tuple[str, ...]


class Member(NamedTuple):
    parts: Parts
    kind: int
    """As `stat.S_IFMT` gives it."""
    size: int
    read: Callable[[], Iterator[bytes]]
    """Yields just `size` bytes, in pieces, or else raises an `ArenaError`."""
    modified: datetime | None = None
    """As a zip states it, with no zone."""

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def head(self, most: int) -> bytes:
        data = b""
        for piece in self.read():
            if len(data := data + piece) >= most:
                break
        return data[:most]


def decoded_name(name: bytes) -> str:
    """macOS and Linux write UTF-8 without saying so. Windows writes the old code page of DOS."""
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name.decode("cp437")


def parts_of(path: str) -> Parts:
    plain = unicodedata.normalize("NFC", path).replace("\\", "/")
    parts = tuple(part for part in plain.split("/") if part not in ("", "."))
    if ".." in parts or re.match(r"/|[A-Za-z]:/", plain):
        raise InvalidInput(f"the path {quoted(path)} leads outside the upload")
    return parts


def is_litter(name: str) -> bool:
    """Whether a file or a folder was left by a system or a tool, and is no part of any bot."""
    return bool(_LITTER.fullmatch(name))


def tidy(found: list[Member], limits: Limits) -> list[Member]:
    """The bot's own files, in order, without any folder that only wraps them."""
    members = _unwrapped([each for each in found if not any(map(is_litter, each.parts))])
    venvs = {each.parts[:-1] for each in members if each.parts[-1] == VENV_MARK} - {()}
    members = _unwrapped([each for each in members if venvs.isdisjoint(_folders(each))])
    _check_count(len(members), limits)
    if (size := sum(each.size for each in members)) > limits.unpacked_bytes:
        raise OverLimit(
            f"the upload's files come to {size:,} bytes, and the limit is "
            f"{limits.unpacked_bytes:,} (ARENA_MAX_UNPACKED_BYTES)"
        )
    for member in members:
        _check(member)
    _check_apart(members)
    return sorted(members, key=lambda each: each.path)


def _check_count(files: int, limits: Limits) -> None:
    if files > limits.upload_files:
        raise too_many(limits)


def too_many(limits: Limits) -> OverLimit:
    return OverLimit(
        f"an upload has at most {limits.upload_files:,} files (ARENA_MAX_UPLOAD_FILES)"
    )


def _unwrapped(members: list[Member]) -> list[Member]:
    depth = 0
    for names in zip(*(each.parts[:-1] for each in members), strict=False):
        if len(set(names)) > 1:
            break
        depth += 1
    return [each._replace(parts=each.parts[depth:]) for each in members]


def _folders(member: Member) -> Iterator[Parts]:
    return (member.parts[:depth] for depth in range(1, min(len(member.parts), _DEEPEST)))


def _check(member: Member) -> None:
    name = quoted(member.path)
    if member.kind == stat.S_IFLNK:
        raise InvalidInput(f"{name} is a link: put a copy of what it leads to in its place")
    if member.kind != stat.S_IFREG:
        raise InvalidInput(f"{name} is a device, a pipe or a socket, and not an ordinary file")
    if re.search(r"[\x00-\x1f\x7f]", member.path):
        raise InvalidInput(f"the name {name} has a control character in it")
    if (
        len(member.parts) > _DEEPEST
        or len(member.path.encode()) > _LONGEST_PATH
        or any(len(part.encode()) > _LONGEST_NAME for part in member.parts)
    ):
        raise InvalidInput(
            f"the path {name} is too long: it may have {_DEEPEST} names, of {_LONGEST_NAME} bytes "
            f"each and {_LONGEST_PATH:,} in all"
        )


def _check_apart(members: list[Member]) -> None:
    folders = {folder for member in members for folder in _folders(member)}
    files: set[Parts] = set()
    for member in members:
        if member.parts in files:
            raise InvalidInput(f"the upload has two files named {quoted(member.path)}")
        if member.parts in folders:
            raise InvalidInput(f"the upload has a file and a folder named {quoted(member.path)}")
        files.add(member.parts)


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
                _check_count(len(members), limits)
            elif not (path / VENV_MARK).exists():
                folders.append(path)
    return members


def member_at(path: Path, name: str, status: os.stat_result) -> Member:
    parts = parts_of(decoded_name(os.fsencode(name)))
    kind, size = stat.S_IFMT(status.st_mode), status.st_size
    return Member(parts, kind, size, partial(_pieces, path, size))


def _pieces(path: Path, left: int) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            while (piece := file.read(MIB)) and (left := left - len(piece)) >= 0:
                yield piece
    except OSError as error:
        raise unreadable(path, error) from None
    if left:
        raise InvalidInput(f"{shown(path)} changed while it was being read: try again")
