"""The uploads of a season or an assignment in one zip: a folder for each, and a list of them all.

By student, it is laid out for JPlag and MOSS. Both take each folder in `students` for one
submission, so a team has only one there. MOSS would take a folder within it for another, so the
files lie side by side.
"""

import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from arena.files.saving import FileKind
from arena.files.spreadsheet import Row, rows_csv
from arena.names import fold, safe_name
from arena.v1.exports_pb2 import BaseFile, Source
from arena.wire.times import moment

INDEX = "sources.csv"

_FIRST = "sources/"
_COLUMNS = (
    "bot",
    "version",
    "submitted",
    "folder",
    "entry",
    "missing",
    "students",
    "student_ids",
    "team",
    "sent_by",
)

SOURCES = FileKind("a season's sources", rb"PK\x03\x04.{0,26}" + _FIRST.encode() + rb"PK\x03\x04")


def write_sources(
    file: IO[bytes], parts: Iterable[BaseFile | Source | bytes], *, by_student: bool = False
) -> list[Row]:
    """Each source is followed by the chunks of its zip, if it has one. Returns the list."""
    rows: list[Row] = []
    taken: set[str] = set()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive, TemporaryFile() as upload:
        archive.mkdir(_FIRST)
        folder = ""
        for part in parts:
            if isinstance(part, bytes):
                upload.write(part)
            elif isinstance(part, BaseFile):
                archive.writestr(f"{_FIRST}base/{PurePosixPath(part.name).name}", part.text)
            else:
                _move(upload, archive, folder, flat=by_student)
                folder = "" if part.missing else _free(_folder(part, by_student), "", taken)
                rows.append(_row(part, folder))
        _move(upload, archive, folder, flat=by_student)
        archive.writestr(_FIRST + INDEX, rows_csv(_COLUMNS, rows))
    return rows


def _row(source: Source, folder: str) -> Row:
    submitted = moment(source.submitted) if source.HasField("submitted") else None
    values = (
        *(source.bot, source.version, submitted, folder, source.entry, source.missing),
        "; ".join(each.name for each in source.authors),
        "; ".join(each.student_id for each in source.authors if each.student_id),
        *(source.team, source.sent_by),
    )
    return dict(zip(_COLUMNS, values, strict=True))


def _folder(source: Source, by_student: bool) -> str:
    version = safe_name(source.version)
    if not by_student:
        return f"{safe_name(source.bot)}-{version}"
    names = "_".join(safe_name(each.name) for each in source.authors) or safe_name(source.bot)
    return f"{'other-versions' if source.superseded else 'students'}/{names[:56]}-{version}"


def _free(stem: str, suffix: str, taken: set[str]) -> str:
    names = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in count(1))
    free = next(each for each in names if fold(each) not in taken)
    taken.add(fold(free))
    return free


def _move(upload: IO[bytes], archive: ZipFile, folder: str, *, flat: bool) -> None:
    """The arena made this zip, and refused any path that could lead out of a folder."""
    if not folder:
        return
    taken: set[str] = set()
    with ZipFile(upload) as source:
        for member in source.infolist():
            name, path = member.filename, PurePosixPath(member.filename)
            if flat:
                if "node_modules" in path.parts:
                    continue
                # MOSS's protocol ends a file's name at a space.
                name = _free("_".join(path.stem.split()), path.suffix, taken)
            copy = ZipInfo(f"{_FIRST}{folder}/{name}")
            copy.external_attr, copy.compress_type = member.external_attr, ZIP_DEFLATED
            copy.file_size = member.file_size
            with source.open(member) as reading, archive.open(copy, "w") as writing:
                shutil.copyfileobj(reading, writing)
    upload.seek(0)
    upload.truncate()
