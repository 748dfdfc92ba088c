"""Where uploads' files are kept, by hash: in a folder, or at any URL that fsspec can write to.

An upload that is yet to be a version is there too, as it was sent, by the id of its arrival.
"""

import errno
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from arena.errors import InvalidInput, Refused, Unavailable
from arena.files.saving import remove_drafts, saving
from arena.files.uploads.archive import File, digest_of, hash_of, opened
from arena.units import MIB

_UNREADABLE = (errno.EISDIR, errno.EACCES, errno.EIO)


class FileLost(Unavailable):
    """The fault is in that one file, and trying again will not mend it."""


class UploadFolder:
    """Its calls block. A file is either whole or not there. Only erasure removes a version's."""

    def __init__(self, url: str | Path) -> None:
        try:
            self._files, self._root = url_to_fs(str(url))
        except (ImportError, OSError, TypeError, ValueError) as error:
            raise InvalidInput(f"ARENA_UPLOADS cannot be used: {error}") from None

    def put(self, hash: str, file: File) -> None:
        """Keep a canonical zip. One that is there is replaced, in case it has been damaged."""
        self._put(hash, file, f"store the upload {hash[:12]}")

    def fetch(self, hash: str, to: Path) -> None:
        """Copy a canonical zip to a file, which is left only if it has that hash."""
        try:
            with _failures(f"fetch the upload {hash[:12]}"), to.open("w+b") as target:
                self.copy(hash, target)
        except BaseException:
            to.unlink(missing_ok=True)
            raise

    def copy(self, hash: str, to: IO[bytes]) -> None:
        """As `fetch`, to an empty file that is open."""
        with _failures(f"fetch the upload {hash[:12]}", reading=True):
            self._copy(hash, to)
            if hash_of(to) != hash:
                raise InvalidInput("it has another hash")

    def put_arrival(self, id: str, file: IO[bytes]) -> None:
        self._put(_arrival(id), file, "store the upload")

    def copy_arrival(self, id: str, digest: str, to: IO[bytes]) -> None:
        with _failures("fetch an upload that is yet to be unpacked", reading=True):
            self._copy(_arrival(id), to)
            if digest_of(to) != digest:
                raise InvalidInput("it has another hash")

    def remove_arrival(self, id: str) -> None:
        path = self._path(_arrival(id))
        with _failures("remove an unpacked upload"), suppress(FileNotFoundError):
            try:
                self._files.rm_file(path)
            except FileNotFoundError:  # Its writer may have been killed.
                for draft in self._files.glob(f"{path}.*"):
                    self._files.rm_file(draft)
                if isinstance(self._files, LocalFileSystem):
                    remove_drafts(Path(self._root))

    def remove(self, hash: str) -> None:
        with _failures(f"remove the upload {hash[:12]}"), suppress(FileNotFoundError):
            self._files.rm_file(self._path(hash))

    def check(self) -> None:
        """Raise if the folder itself cannot be reached. It is not there before the first upload."""
        with _failures("read the folder of uploads"):
            self._files.info(self._root)

    def _path(self, name: str) -> str:
        return f"{self._root.rstrip('/')}/{name}.zip"

    def _put(self, name: str, file: File, task: str) -> None:
        with _failures(task), opened(file, "rb") as source:
            source.seek(0)
            with self._writing(self._path(name)) as target:
                shutil.copyfileobj(source, target, MIB)

    def _copy(self, name: str, to: IO[bytes]) -> None:
        with self._files.open(self._path(name), "rb") as source:
            shutil.copyfileobj(source, to, MIB)

    @contextmanager
    def _writing(self, path: str) -> Iterator[IO[bytes]]:
        if isinstance(self._files, LocalFileSystem):
            Path(self._root).mkdir(mode=0o700, parents=True, exist_ok=True)
            with saving(Path(path)) as file:  # Unlike fsspec, this waits for the disk.
                yield file
            return
        draft = f"{path}.{secrets.token_hex(8)}"
        self._files.makedirs(self._root, exist_ok=True)
        try:
            with self._files.open(draft, "wb") as file:
                yield file
            self._files.mv(draft, path)
        except BaseException:
            with suppress(Exception):
                self._files.rm(draft)
            raise


def _arrival(id: str) -> str:
    return f"arrival-{id}"


@contextmanager
def _failures(task: str, *, reading: bool = False) -> Iterator[None]:
    """Each of fsspec's backends has errors of its own, whose words may quote a password."""
    try:
        yield
    except Unavailable:
        raise
    except Exception as error:
        if isinstance(error, InvalidInput):
            cause = "it is damaged"
        elif isinstance(error, Refused):
            cause = str(error).rpartition(": ")[2]  # Entrants are not told our paths.
        elif isinstance(error, FileNotFoundError):
            cause = "it is not there"
        else:
            cause = getattr(error, "strerror", None) or type(error).__name__
        unreadable = getattr(error, "errno", None) in _UNREADABLE
        lost = reading and (unreadable or isinstance(error, InvalidInput | FileNotFoundError))
        raise (FileLost if lost else Unavailable)(
            f"cannot {task} (see ARENA_UPLOADS): {cause}"
        ) from None
