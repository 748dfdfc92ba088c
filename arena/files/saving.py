"""Writing a file so that it holds either all that was written, or whatever it held before."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from arena.errors import Refused
from arena.files.text import shown


@contextmanager
def saving(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """What the block writes takes the file's place when the block ends without an error."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".arena-{secrets.token_hex(8)}"
    try:
        # Renaming would put a file in the place of a device or a pipe.
        if path.exists() and not path.is_file():
            what = "a folder" if path.is_dir() else "not an ordinary file"
            raise Refused(f"cannot write {shown(path)}: it is {what}")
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
