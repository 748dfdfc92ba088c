"""Writing a file so that it holds either all that was written, or whatever it held before."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from arena.errors import Refused
from arena.files.text import shown

_START_BYTES = 4096


class FileKind(NamedTuple):
    """A kind of file that we write."""

    name: str
    start: bytes
    """A pattern for its first bytes, without the zeros and the mark that an editor may add."""

    def may_replace(self, path: Path) -> bool:
        with path.open("rb") as file:
            start = file.read(_START_BYTES)
        plain = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
        return not start or bool(re.match(self.start, plain, re.DOTALL))


@contextmanager
def saving(
    path: Path, kind: FileKind | None = None, *, private: bool = False
) -> Iterator[BinaryIO]:
    """What the block writes takes the file's place when the block ends without an error.

    Give a `kind` where a person chose the path, so that a slip cannot replace some other file.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".arena-{secrets.token_hex(8)}"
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
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise Refused(f"cannot write {shown(path)}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
