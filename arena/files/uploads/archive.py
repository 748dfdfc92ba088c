"""The canonical zip: a bot's own files in order, with its entry as the zip's comment.

Its hash is of the entry, the paths and the bytes, and so is the same however they were packed.
"""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from hashlib import file_digest, sha256
from io import BufferedIOBase
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple, cast
from zipfile import ZIP_DEFLATED, ZipFile

from arena.errors import NotFound, OverLimit
from arena.files.languages import Languages, languages
from arena.files.text import shown, unreadable
from arena.files.uploads.entry import find_entry, program_in
from arena.files.uploads.members import Member, member_at, read_folder, tidy
from arena.files.uploads.zips import MAGIC, read_zip
from arena.limits import Limits, limits
from arena.units import MIB

File = Path | IO[bytes]

_QUICK_COMPRESSION = 1


class Packed(NamedTuple):
    hash: str
    entry: str
    processor: str
    """That of an executable; empty if it runs on any."""
    size: int
    """Of the zip."""
    files: int
    language: str = ""
    """That of source which must be built; empty for Python and for an executable."""


def pack(
    path: Path,
    to: File,
    entry: str = "",
    within: Limits | None = None,
    known: Languages | None = None,
) -> Packed:
    """Make the canonical zip of a source file, an executable, a folder or a zip."""
    within = within or limits()
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            found = read_folder(path, within)
        else:
            found = [member_at(path, path.name, status)]
        zipped = stat.S_ISREG(status.st_mode) and _is_zip(path.name, found[0].head(4))
        archive = path.open("rb") if zipped else None
    except FileNotFoundError as error:
        raise NotFound(f"there is no file or folder {shown(error.filename)}") from None
    except OSError as error:
        raise unreadable(error.filename or path, error) from None
    if archive is None:
        return pack_members(found, to, entry, within, known)
    with archive:
        return repack(archive, to, entry, within, known)


def as_zip(files: Sequence[tuple[str, IO[bytes]]], spare: IO[bytes]) -> IO[bytes]:
    """Open files, with their names, as `repack` takes them. They are copied, and not parsed.

    One zip is returned as it is. Anything else is put into a zip in `spare`.
    """
    for _, file in files:
        file.seek(0)
    (name, first), *others = files
    if not others and _is_zip(name, first.read(4)):
        return first
    first.seek(0)
    with ZipFile(spare, "w") as archive:
        for name, file in files:
            with archive.open(name, "w", force_zip64=True) as copy:
                shutil.copyfileobj(file, copy, MIB)
    return spare


def entry_in(folder: Path) -> tuple[Path, str]:
    """What would be the top of the folder's upload, and the entry's path from there."""
    try:
        found = read_folder(folder, limits())
    except OSError as error:
        raise unreadable(error.filename or folder, error) from None
    entry = find_entry(members := tidy(found, limits()), "", languages()).path
    member = next(each for each in members if each.path == entry)
    whole = next(each.parts for each in found if each.read is member.read)
    return folder.joinpath(*whole[: -len(member.parts)]), entry


def repack(
    archive: IO[bytes],
    to: File,
    entry: str = "",
    within: Limits | None = None,
    known: Languages | None = None,
) -> Packed:
    """Make the canonical zip of any zip."""
    within = within or limits()
    with read_zip(archive, within) as (found, _):
        return pack_members(found, to, entry, within, known)


def unpack(archive: Path, into: Path) -> str:
    """Write out a canonical zip, for any user to read. Returns the path in it of the entry."""
    with archive.open("rb") as file, read_zip(file, limits()) as (members, entry):
        folders = {folder for each in members for folder in Path(each.path).parents}
        for folder in sorted(folders):
            (into / folder).mkdir(parents=True, exist_ok=True)
            (into / folder).chmod(0o755)
        for member in members:
            pieces = member.read()
            first = next(pieces, b"")
            with (into / member.path).open("xb") as copy:
                copy.writelines(chain([first], pieces))
            (into / member.path).chmod(0o755 if program_in(member.path, first) else 0o644)
    return entry


def hash_of(archive: IO[bytes]) -> str:
    """The hash of what a canonical zip holds."""
    with read_zip(archive, limits()) as (members, entry):
        return _hash(entry, ((each.path, each.read()) for each in members))


def check_size(size: int, within: Limits) -> None:
    if size > within.upload_bytes:
        raise OverLimit(
            f"an upload has at most {within.upload_bytes:,} bytes when it is packed "
            "(ARENA_MAX_UPLOAD_BYTES)"
        )


def opened(file: File, mode: str) -> AbstractContextManager[IO[bytes]]:
    return file.open(mode) if isinstance(file, Path) else nullcontext(file)


def _is_zip(name: str, head: bytes) -> bool:
    return name.lower().endswith(".zip") or head in MAGIC


def pack_members(
    found: list[Member], to: File, given: str, within: Limits, known: Languages | None
) -> Packed:
    """Make the canonical zip of these files. `given` is the entry, if it is named."""
    members = tidy(found, within)
    # An arena's own rows come first, and stand in place of ours.
    entry = find_entry(members, given, {**known, **languages(), **known} if known else languages())

    def copied(member: Member) -> Iterator[bytes]:
        with archive.open(member.path, "w", force_zip64=member.size > 1024 * MIB) as copy:
            for piece in member.read():
                copy.write(piece)
                check_size(file.tell(), within)
                yield piece

    with opened(to, "wb") as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=_QUICK_COMPRESSION) as archive:
            archive.comment = entry.path.encode()
            hash = _hash(entry.path, ((each.path, copied(each)) for each in members))
        check_size(size := file.seek(0, os.SEEK_END), within)
    return Packed(hash, entry.path, entry.processor, size, len(members), entry.language)


def _hash(entry: str, files: Iterable[tuple[str, Iterable[bytes]]]) -> str:
    """The SHA-256 of the entry on a line, and then of what `sha256sum` would print of the files."""
    whole = sha256(f"{entry}\n".encode())
    for path, pieces in files:
        one = sha256()
        for piece in pieces:
            one.update(piece)
        whole.update(f"{one.hexdigest()}  {path}\n".encode())
    return whole.hexdigest()


def digest_of(file: IO[bytes]) -> str:
    """The SHA-256 of a file's bytes as they are, in hex."""
    file.seek(0)
    return file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
