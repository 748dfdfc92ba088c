"""Saving what was fetched."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from arena.errors import Refused
from arena.files.text import shown


def save_file(path: Path, data: bytes) -> None:
    """Afterwards the file holds all of `data`, or else whatever it held before."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".arena-{secrets.token_hex(8)}"
    try:
        # Renaming would put a file in the place of a device or a pipe.
        if path.exists() and not path.is_file():
            what = "a folder" if path.is_dir() else "not an ordinary file"
            raise Refused(f"cannot write {shown(path)}: it is {what}")
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise Refused(f"cannot write {shown(path)}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
