"""Where uploads' files are kept, by hash: in a folder, or at any URL that fsspec can write to."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from arena.errors import InvalidInput, Refused, Unavailable
from arena.files.saving import saving
from arena.files.uploads import File, hash_of, opened
from arena.limits import MIB


class UploadFolder:
    """Its calls block. A file is either whole or not there. Only erasure removes one."""

    def __init__(self, url: str | Path) -> None:
        try:
            self._files, self._root = url_to_fs(str(url))
        except (ImportError, OSError, TypeError, ValueError) as error:
            raise InvalidInput(f"ARENA_UPLOADS cannot be used: {error}") from None

    def put(self, hash: str, file: File) -> None:
        """Keep a canonical zip. One that is there is replaced, in case it has been damaged."""
        with _failures(f"store the upload {hash[:12]}"), opened(file, "rb") as source:
            source.seek(0)
            with self._writing(self._path(hash)) as target:
                shutil.copyfileobj(source, target, MIB)

    def fetch(self, hash: str, to: Path) -> None:
        """Copy a canonical zip to a file, which is left only if it has that hash."""
        try:
            with _failures(f"fetch the upload {hash[:12]}"), to.open("w+b") as target:
                with self._files.open(self._path(hash), "rb") as source:
                    shutil.copyfileobj(source, target, MIB)
                if hash_of(target) != hash:
                    raise InvalidInput("it has another hash")
        except BaseException:
            to.unlink(missing_ok=True)
            raise

    def remove(self, hash: str) -> None:
        with _failures(f"remove the upload {hash[:12]}"), suppress(FileNotFoundError):
            self._files.rm_file(self._path(hash))

    def check(self) -> None:
        """Raise if the folder itself cannot be reached. It is not there before the first upload."""
        with _failures("read the folder of uploads"):
            self._files.info(self._root)

    def _path(self, hash: str) -> str:
        return f"{self._root.rstrip('/')}/{hash}.zip"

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


@contextmanager
def _failures(task: str) -> Iterator[None]:
    """Each of fsspec's backends has errors of its own, whose words may quote a password."""
    try:
        yield
    except Exception as error:
        if isinstance(error, InvalidInput):
            cause = "it is damaged"
        elif isinstance(error, Refused):
            cause = str(error).rpartition(": ")[2]  # Entrants are not told our paths.
        elif isinstance(error, FileNotFoundError):
            cause = "it is not there"
        else:
            cause = getattr(error, "strerror", None) or type(error).__name__
        raise Unavailable(f"cannot {task} (see ARENA_UPLOADS): {cause}") from None
