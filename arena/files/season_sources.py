"""The uploads of a season in one zip: a folder for each, and a list of them all."""

import re
import shutil
import unicodedata
from collections.abc import Iterable
from itertools import count
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from arena.files.saving import FileKind
from arena.files.season_sheets import Row, sheet
from arena.names import fold
from arena.v1.exports_pb2 import Source
from arena.wire.times import moment

INDEX = "sources.csv"

_FIRST = "sources/"
_COLUMNS = ("bot", "version", "submitted", "folder", "entry", "missing")

SOURCES = FileKind("a season's sources", rb"PK\x03\x04.{0,26}" + _FIRST.encode() + rb"PK\x03\x04")


def safe_name(name: str) -> str:
    """Letters, digits and dashes, which no file system or shell takes for anything else."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name))
    return "-".join(words)[:40] or "unnamed"


def write_sources(file: IO[bytes], parts: Iterable[Source | bytes]) -> list[Row]:
    """Each source is followed by the chunks of its zip, if it has one. Returns the list."""
    rows: list[Row] = []
    taken: set[str] = set()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive, TemporaryFile() as upload:
        archive.mkdir(_FIRST)
        folder = ""
        for part in parts:
            if isinstance(part, bytes):
                upload.write(part)
                continue
            _move(upload, archive, folder)
            folder = "" if part.missing else _folder(part, taken)
            submitted = moment(part.submitted) if part.HasField("submitted") else None
            values = part.bot, part.version, submitted, folder, part.entry, part.missing
            rows.append(dict(zip(_COLUMNS, values, strict=True)))
        _move(upload, archive, folder)
        archive.writestr(_FIRST + INDEX, sheet(_COLUMNS, rows))
    return rows


def _folder(source: Source, taken: set[str]) -> str:
    name = f"{safe_name(source.bot)}-{safe_name(source.version)}"
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    free = next(each for each in names if fold(each) not in taken)
    taken.add(fold(free))
    return free


def _move(upload: IO[bytes], archive: ZipFile, folder: str) -> None:
    """The arena made this zip, and refused any path that could lead out of a folder."""
    if not folder:
        return
    with ZipFile(upload) as source:
        for member in source.infolist():
            copy = ZipInfo(f"{_FIRST}{folder}/{member.filename}")
            copy.external_attr, copy.compress_type = member.external_attr, ZIP_DEFLATED
            copy.file_size = member.file_size
            with source.open(member) as reading, archive.open(copy, "w") as writing:
                shutil.copyfileobj(reading, writing)
    upload.seek(0)
    upload.truncate()
