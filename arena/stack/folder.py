"""Claiming the data folder, and the files that `arena up` keeps in it."""

import errno
import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from arena.errors import Refused
from arena.files.saving import saving
from arena.settings import DataFolder

_LOCK_WAIT = 3.0
"""Seconds for the parts of an `arena up` that was just killed to die too."""


@contextmanager
def claimed(folder: DataFolder) -> Iterator[int]:
    """Keep every other `arena up` out of the folder, and yield the lock's file descriptor.

    Every part inherits the lock, so that no second Redis opens the files while the first lives.
    """
    with ExitStack() as undo:
        try:
            folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            # A folder that holds other things, a home or /tmp, is not ours to close.
            if not any(folder.path.iterdir()):
                with suppress(PermissionError):
                    folder.path.chmod(0o700)
            lock = os.open(folder.path / "lock", os.O_RDWR | os.O_CREAT, 0o600)
            undo.callback(os.close, lock)
            _take(lock, folder)
            (folder.path / "logs").mkdir(mode=0o700, exist_ok=True)
            folder.endpoints.unlink(missing_ok=True)
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            if error.errno == errno.ENOSPC:
                cause = "its disk is full, so free some space on it"
            raise Refused(f"cannot use {folder.path} as the data folder: {cause}") from None
        undo.callback(folder.endpoints.unlink, missing_ok=True)
        yield lock


def is_claimed(folder: DataFolder) -> bool:
    """Whether an arena is running there. After a power cut, its files say so falsely."""
    with suppress(FileNotFoundError), (folder.path / "lock").open("rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _take(lock: int, folder: DataFolder) -> None:
    deadline = time.monotonic() + _LOCK_WAIT
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        if time.monotonic() > deadline:
            holder = os.pread(lock, 20, 0).decode(errors="replace").strip()
            raise Refused(
                f"the data folder {folder.path} is in use by another `arena up` "
                f"(process {holder}): stop that one, or choose another folder with --data"
            )
        time.sleep(0.05)
    os.ftruncate(lock, 0)
    os.pwrite(lock, b"%d\n" % os.getpid(), 0)


def kept_token(path: Path, new_token: Callable[[], str]) -> str:
    """The token in the file. One that is missing or damaged is replaced by a new one."""
    with suppress(FileNotFoundError, UnicodeDecodeError):
        token = path.read_text(encoding="ascii").strip()
        if token and token.isprintable() and " " not in token:
            return token
    token = new_token()
    write_privately(path, f"{token}\n")
    return token


def write_privately(path: Path, text: str) -> None:
    with saving(path, private=True) as file:
        file.write(text.encode())
