"""A season's archive: JSON Lines in gzip, written and read as a stream.

Its lines are a label, the `SeasonHeading`, each `ArchivedMatch` in order, the
`PublishedStandings` and the `Seal`. Bots are known by opaque ids, which the heading names.
"""

import gzip
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from io import BufferedIOBase
from os import PathLike
from pathlib import Path
from typing import IO, TypeVar

import msgspec
from msgspec import UNSET, Raw, Struct, UnsetType

from arena.errors import InvalidInput, OverLimit, tamed
from arena.files.saving import FileKind
from arena.games.registry import read_rules
from arena.games.rules import Rules, Spec
from arena.league import Result, Void
from arena.league.formats import Field, Format, Report
from arena.limits import limits
from arena.match import Conditions, MatchSettings, Seating, settings_of
from arena.match.label import Label

T = TypeVar("T")

LABEL = Label("pinochle-arena season", 2)
"""Pinochle, ranked by the first rules, is still written as format 1, which every release reads."""
NO_RECORD = Raw()
"""It is left out of a line only if it is this very object."""

_GZIP = b"\x1f\x8b"
_INNER_NAME = "pinochle-arena-season.jsonl"
_LONGEST_LABEL = 200

ARCHIVE = FileKind("a season's archive", _GZIP + b".{0,8}" + _INNER_NAME.encode())


class _Line(Struct, frozen=True, tag_field="line", forbid_unknown_fields=True):
    pass


class SeasonHeading(_Line, frozen=True, tag="heading"):
    id: str
    name: str
    league: str
    state: str
    rules: Rules
    conditions: Conditions
    games: int
    mirrored: bool
    seating: Seating
    format: Format
    names: dict[str, str]
    bots: tuple[str, ...]
    """Top seed first."""
    house: str
    frozen: dict[str, str]
    """The version of each uploaded bot, if the season has a deadline."""
    withdrawn: tuple[tuple[str, str], ...]
    """Each bot with the reason, in the order of their withdrawal."""
    qualified: tuple[str, ...]
    fixtures: int
    """How many follow, replays too."""
    by_points: bool | UnsetType = UNSET
    """Whether its standings count points scored. Unset, an older archive keeps its digest."""

    @property
    def field(self) -> Field:
        per_match = MatchSettings(**settings_of(self)).entrants_in_a_match
        return Field(self.bots, per_match, self.rules if self.by_points is True else None)


class ArchivedMatch(_Line, frozen=True, tag="match", omit_defaults=True):
    """A fixture, and all that has become of it."""

    match: str
    round: int
    bots: tuple[str, ...]
    """The entrants, in seat order."""
    replays: str = ""
    result: Result | None = None
    void: Void | None = None
    renamed: bool = False
    """Whether a bot has been renamed since, so that the record has not the result's digest."""
    record: Raw = NO_RECORD


class PublishedStandings(_Line, frozen=True, tag="table"):
    """The standings as the arena published them."""

    report: Report


class Seal(_Line, frozen=True, tag="seal"):
    digest: str
    """The SHA-256 of all the lines before it, each with a line feed."""


Line = SeasonHeading | ArchivedMatch | PublishedStandings | Seal


class ArchiveWriter:
    """Gives an archive's lines as bytes, and keeps their digest."""

    def __init__(self) -> None:
        self._hash = sha256()

    def start(self, heading: SeasonHeading) -> bytes:
        is_later = heading.format.has_later_rules or isinstance(heading.rules, Spec)
        label = LABEL if is_later or heading.by_points is True else Label(LABEL.kind, 1)
        return self.line(label) + self.line(heading)

    def line(self, value: Label | Line) -> bytes:
        data = msgspec.json.encode(value) + b"\n"
        self._hash.update(data)
        return data

    def end(self, table: PublishedStandings) -> bytes:
        return self.line(table) + self.line(Seal(self._hash.hexdigest()))


def compressing(file: IO[bytes]) -> gzip.GzipFile:
    """With no time in it, so that the same season gives the same file."""
    return gzip.GzipFile(_INNER_NAME, "wb", compresslevel=6, fileobj=file, mtime=0)


def digest_at(end: bytes) -> str:
    """The digest that is stated in an archive's last bytes."""
    return msgspec.json.decode(end.splitlines()[-1], type=Seal).digest


def is_archive(path: str | PathLike[str]) -> bool:
    """By its first bytes. A browser may have unpacked it."""
    try:
        if not Path(path).is_file():  # To look into a pipe would use it up.
            return False
        with Path(path).open("rb") as file:
            start = file.readline(_LONGEST_LABEL)
    except (OSError, ValueError):
        return False
    return start.startswith(_GZIP) or _label(start).kind == LABEL.kind


class ArchiveReader:
    """Its refusals do not name the file."""

    def __init__(self, file: BufferedIOBase) -> None:
        self._file, self._hash, self._lines = file, sha256(), 0
        _label(self._line(_LONGEST_LABEL)).check(LABEL, ARCHIVE.name)

    @classmethod
    @contextmanager
    def open(cls, path: str | PathLike[str]) -> Iterator["ArchiveReader"]:
        try:
            with Path(path).open("rb") as file:
                yield cls(gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP) else file)
        except EOFError:
            raise InvalidInput("it is cut short") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise InvalidInput(f"it is damaged: {tamed(str(error))}") from None
        except OSError as error:
            raise InvalidInput(f"it cannot be read: {error.strerror}") from None

    def take(self, kind: type[T], what: str) -> T:
        """The next line, which must be `what`."""
        most = limits().record_bytes
        if len(data := self._line(most + 1)) > most:
            raise OverLimit(
                f"line {self._lines} is over the limit of {most:,} bytes (ARENA_MAX_RECORD_BYTES)"
            )
        try:
            line = _decode(data)
        except (ValueError, OverflowError, RecursionError) as error:
            if not data.endswith(b"\n"):
                raise InvalidInput("it is cut short") from None
            raise InvalidInput(f"line {self._lines} is damaged: {tamed(str(error))}") from None
        if not isinstance(line, kind):
            raise InvalidInput(f"line {self._lines} should be {what}: a line is missing or added")
        return line

    def unseal(self) -> str:
        """Read the last line. Returns the archive's digest."""
        digest = self._hash.hexdigest()
        if self.take(Seal, "the seal").digest != digest:
            raise InvalidInput("it does not match its own digest: it has been changed")
        if (rest := self._file.read(_LONGEST_LABEL)).strip() or len(rest) == _LONGEST_LABEL:
            raise InvalidInput("it goes on after its seal")
        return digest

    def _line(self, most: int) -> bytes:
        data = self._file.readline(most)
        self._lines += 1
        self._hash.update(data.removeprefix(BOM_UTF8).rstrip(b"\r\n") + b"\n")
        return data


_decode = msgspec.json.Decoder(Line, dec_hook=read_rules).decode


def _label(data: bytes) -> Label:
    try:
        return msgspec.json.decode(data.removeprefix(BOM_UTF8), type=Label)
    except ValueError:
        return Label()
