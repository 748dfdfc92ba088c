"""The members of a zip that may be damaged, or made to do harm."""

import os
import stat
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from arena.errors import ArenaError, InvalidInput, quoted
from arena.files.uploads.members import Member, decoded_name, parts_of, too_many
from arena.limits import Limits
from arena.units import MIB

MAGIC = (b"PK\x03\x04", b"PK\x05\x06")

_ENCRYPTED, _UTF_8 = 0x1, 0x800
_UNICODE_PATH = 0x7075
_NO_YEAR = 1980
_LEAST_DIRECTORY_BYTES = 16 * MIB
"""Enough to list a stray virtual environment of 100,000 files."""
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, OSError, OverflowError, ValueError)


class _Guarded:
    """A file that refuses a long read, such as `ZipFile` makes of a directory of any size."""

    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        self._file, self._limits = file, limits
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1, /) -> bytes:
        if size > max(_LEAST_DIRECTORY_BYTES, 1024 * self._limits.upload_files):
            raise too_many(self._limits)
        return self._file.read(size)


def open_whole(file: IO[bytes] | _Guarded) -> ZipFile:
    """Given a zip that is cut short, `ZipFile` alone would open any other zip that is inside it."""
    archive = ZipFile(file)
    file.seek(0)
    if file.read(4) == MAGIC[0] and all(info.header_offset for info in archive.infolist()):
        raise BadZipFile("its first member is not in its list")
    return archive


@contextmanager
def read_zip(file: IO[bytes], limits: Limits) -> Iterator[tuple[list[Member], str]]:
    """Yields its files, which can be read until the block ends, and its comment."""
    size = file.seek(0, os.SEEK_END)
    try:
        archive = open_whole(_Guarded(file, limits))
    except (*_DAMAGE, struct.error):
        file.seek(0)
        if file.read(2) == b"PK":
            raise InvalidInput("the zip is cut off or damaged: it has no list of files") from None
        raise InvalidInput("the upload is not a zip") from None
    with archive:
        # Files that share their bytes would each take as long to read as the whole zip.
        if sum(info.compress_size for info in archive.infolist()) > size:
            raise InvalidInput("the zip is damaged: its files overlap, or are not all there")
        members = (_member(archive, info) for info in archive.infolist())
        yield list(filter(None, members)), decoded_name(archive.comment)


def _member(archive: ZipFile, info: ZipInfo) -> Member | None:
    name = _name(info)
    parts, kind = parts_of(name), stat.S_IFMT(info.external_attr >> 16) or stat.S_IFREG
    if not parts or name.endswith(("/", "\\")) or kind == stat.S_IFDIR:
        return None
    read = partial(_pieces, archive, info, quoted(name))
    return Member(parts, kind, info.file_size, read, _modified(info))


def _modified(info: ZipInfo) -> datetime | None:
    try:
        return datetime(*info.date_time) if info.date_time[0] > _NO_YEAR else None
    except ValueError:
        return None


def _name(info: ZipInfo) -> str:
    if info.flag_bits & _UTF_8:
        return info.orig_filename
    raw, extra = info.orig_filename.encode("cp437"), memoryview(info.extra)
    # Some tools give the name again, in UTF-8, with the checksum of the one that it stands for.
    while len(extra) >= 4:
        field, size = struct.unpack_from("<HH", extra)
        if field == _UNICODE_PATH and extra[4:9] == struct.pack("<BL", 1, zlib.crc32(raw)):
            return decoded_name(bytes(extra[9 : 4 + size]))
        extra = extra[4 + size :]
    return decoded_name(raw)


def _pieces(archive: ZipFile, info: ZipInfo, name: str) -> Iterator[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise InvalidInput(f"{name} is encrypted: zip it with no password")
    # Python unpacks bzip2 and LZMA with no bound on the memory that one read may take.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InvalidInput(f"{name} is compressed by a method other than Deflate: zip it again")
    left = info.file_size
    try:
        with archive.open(info) as file:  # It stops at the stated size, and checks the CRC there.
            while piece := file.read(MIB):
                left -= len(piece)
                yield piece
    except ArenaError:
        raise
    except (*_DAMAGE, zlib.error):
        left = -1
    if left:
        raise InvalidInput(
            f"the zip is damaged: {name} has not the size or the bytes that it states"
        )
