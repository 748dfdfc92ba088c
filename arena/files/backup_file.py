"""A backup's file: a zip of JSON Lines and of uploads, each read and written as a stream."""

import os
import shutil
import zlib
from collections.abc import AsyncIterable, Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import msgspec

from arena.errors import InvalidInput, NotFound
from arena.files.saving import FileKind, remove_drafts, saving
from arena.files.text import naming, shown, unreadable
from arena.files.uploads.archive import digest_of, hash_of
from arena.files.uploads.zips import open_whole
from arena.games.registry import read_rules
from arena.match.label import Label

T = TypeVar("T")

LABEL = Label("pinochle-arena backup", 2)
_LABEL_PART = "pinochle-arena.json"
_LONGEST_LINE = 1 << 30
_BACKUP = FileKind("a backup of an arena", rb"PK\x03\x04.{0,26}" + _LABEL_PART.encode())
"""A zip begins with the header of its first part, which is the label."""


class BackupFile:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive

    @classmethod
    @contextmanager
    def create(cls, path: Path) -> Iterator["BackupFile"]:
        remove_drafts(Path(os.path.realpath(path)).parent)
        with (
            saving(path, _BACKUP, private=True) as file,
            ZipFile(file, "w", ZIP_DEFLATED) as archive,
        ):
            archive.writestr(_LABEL_PART, msgspec.json.encode(LABEL))
            yield cls(archive)

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator["BackupFile"]:
        name = shown(path)
        with ExitStack() as opened:
            try:
                archive = open_whole(opened.enter_context(path.open("rb")))
            except FileNotFoundError:
                raise NotFound(f"there is no file {name}") from None
            except OSError as error:
                raise unreadable(path, error) from None
            except (BadZipFile, NotImplementedError, ValueError):
                raise InvalidInput(f"{name} is not a backup, or it is cut short") from None
            if _LABEL_PART not in archive.namelist():
                raise InvalidInput(f"{name} is a zip, but not a backup of an arena")
            backup = cls(archive)
            label = backup.read_one(_LABEL_PART, Label)
            with naming(path):
                label.check(LABEL, _BACKUP.name)
            yield backup

    def write_one(self, part: str, value: object) -> None:
        self._archive.writestr(part, msgspec.json.encode(value))

    async def write(self, part: str, values: AsyncIterable[object]) -> int:
        """Returns how many values there were."""
        count = 0
        with self._archive.open(part, "w", force_zip64=True) as file:
            async for value in values:
                file.write(msgspec.json.encode(value) + b"\n")
                count += 1
        return count

    def write_upload(self, hash: str, file: IO[bytes]) -> None:
        self._write_zip(_upload_part(hash), file)

    def write_arrival(self, id: str, file: IO[bytes]) -> None:
        self._write_zip(_arrival_part(id), file)

    def read_upload(self, hash: str) -> AbstractContextManager[IO[bytes]]:
        """A copy of its canonical zip, which has been checked."""
        return self._read_zip(_upload_part(hash), hash_of, hash)

    def read_arrival(self, id: str, digest: str) -> AbstractContextManager[IO[bytes]]:
        """A copy of what was sent, which has been checked."""
        return self._read_zip(_arrival_part(id), digest_of, digest)

    def _write_zip(self, part: str, file: IO[bytes]) -> None:
        file.seek(0)
        # A part that is given as a `ZipInfo` is not compressed again.
        with self._archive.open(ZipInfo(part), "w", force_zip64=True) as target:
            shutil.copyfileobj(file, target)

    @contextmanager
    def _read_zip(
        self, part: str, measure: Callable[[IO[bytes]], str], hash: str
    ) -> Iterator[IO[bytes]]:
        with TemporaryFile() as copy:
            with self._reading(part) as file:
                shutil.copyfileobj(file, copy)
                if measure(copy) != hash:
                    raise ValueError("it has another hash")
            yield copy

    def read_one(self, part: str, kind: type[T]) -> T:
        match list(self.read(part, kind)):
            case [value]:
                return value
        raise self._damaged(part, "it is not one line")

    def read(self, part: str, kind: type[T]) -> Iterator[T]:
        decode = msgspec.json.Decoder(kind, dec_hook=read_rules).decode
        with self._reading(part) as file:
            while line := file.readline(_LONGEST_LINE):
                yield decode(line)

    @contextmanager
    def _reading(self, part: str) -> Iterator[IO[bytes]]:
        try:
            with self._archive.open(part) as file:
                yield file
        except KeyError:
            raise self._damaged(part, "it is missing") from None
        except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error) as error:
            raise self._damaged(part, str(error)) from None

    def _damaged(self, part: str, why: str) -> InvalidInput:
        return InvalidInput(f"{shown(self._archive.filename or '')} is damaged in {part}: {why}")


def _arrival_part(id: str) -> str:
    return f"arrivals/{id}.zip"


def _upload_part(hash: str) -> str:
    return f"uploads/{hash}.zip"
