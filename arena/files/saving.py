"""Writing a file so that it holds either all that was written, or whatever it held before."""

import os
import re
import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from arena.errors import Refused
from arena.files.text import shown

if sys.platform != "win32":
    import fcntl

_START_BYTES = 4096
_DRAFTS = f".arena-{'[0-9a-f]' * 16}"


class FileKind(NamedTuple):
    """A kind of file that we write."""

    name: str
    start: bytes
    """A pattern for its first bytes, without the zeros and the mark that an editor may add."""

    @classmethod
    def like(cls, data: bytes, name: str) -> "FileKind":
        """Of the files that begin as this one does. Workbooks differ after their first 4 bytes."""
        start = _plain(data[:_START_BYTES])
        return cls(name, re.escape(start[: 4 if start.startswith(b"PK\3\4") else 20]))

    def may_replace(self, path: Path) -> bool:
        with path.open("rb") as file:
            start = file.read(_START_BYTES)
        return not start or bool(re.match(self.start, _plain(start), re.DOTALL))


def _plain(start: bytes) -> bytes:
    return start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")


@contextmanager
def saving(
    path: Path, kind: FileKind | None = None, *, private: bool = False
) -> Iterator[BinaryIO]:
    """What the block writes takes the file's place when the block ends without an error.

    Give a `kind` where a person chose the path, so that a slip cannot replace some other file.
    """
    target = Path(os.path.realpath(path))
    try:
        # Renaming would put a file in the place of a device or a pipe.
        if path.exists() and not path.is_file():
            what = "a folder" if path.is_dir() else "not an ordinary file"
            raise Refused(f"cannot write {shown(path)}: it is {what}")
        if kind and path.exists() and not kind.may_replace(path):
            raise Refused(
                f"{shown(path)} is already there, and is not {kind.name}: "
                "choose another name, or remove it first"
            )
        with _draft(target.parent, 0o600 if private else 0o666) as draft:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        _flush_names(target.parent)
    except OSError as error:
        raise Refused(f"cannot write {shown(path)}: {error.strerror}") from None


def remove_drafts(folder: Path) -> None:
    """Those whose writers were killed. One that is being written is locked, and stays."""
    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):
            if sys.platform == "win32":
                draft.unlink()  # It is refused for a file that is open.
            elif draft.is_file():
                with draft.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    draft.unlink()


@contextmanager
def _draft(folder: Path, mode: int) -> Iterator[Path]:
    while True:
        draft = folder / f".arena-{secrets.token_hex(8)}"
        try:
            draft.touch(mode, exist_ok=False)
            with _locked(draft):
                if draft.exists():  # Else it was removed in the moment before it was locked.
                    yield draft
                    return
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def _locked(draft: Path) -> Iterator[None]:
    with ExitStack() as held:
        if sys.platform != "win32":
            with suppress(OSError):  # Where there are no locks, no draft is removed either.
                fcntl.flock(held.enter_context(draft.open("r+b")), fcntl.LOCK_EX)
        yield


def _flush_names(folder: Path) -> None:
    """So that a power cut does not undo the renaming. Not every system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
