"""The one place that reads a text file that somebody saved."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from arena.errors import InvalidInput, NotFound, OverLimit, quoted
from arena.limits import limits

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_NOT_IN_TEXT = re.compile(r"[\x00-\x08\x0e-\x19]")


def read_text(path: str | PathLike[str], limit: str = "file_bytes") -> str:
    """A file's text, with no byte-order mark and with `\\n` for every line end.

    It may be in UTF-8, UTF-16, UTF-32 with a mark, or Windows-1252. `limit` names one of `Limits`.
    """
    return text_of(read_bytes(path, limit), path)


def read_bytes(path: str | PathLike[str], limit: str = "file_bytes") -> bytes:
    name, most = shown(path), getattr(limits(), limit)
    try:
        size = Path(path).stat().st_size
        with Path(path).open("rb") as file:
            data = file.read(most + 1) if size <= most else b""  # A pipe does not tell its size.
    except FileNotFoundError:
        raise NotFound(f"there is no file {name}") from None
    except OSError as error:
        raise InvalidInput(f"cannot read {name}: {error.strerror}") from None
    except ValueError:
        raise InvalidInput(f"{name} cannot be the name of a file") from None
    if max(size, len(data)) > most:
        raise OverLimit(f"{name} is over the limit of {most:,} bytes (ARENA_MAX_{limit.upper()})")
    return data


def text_of(data: bytes, path: str | PathLike[str]) -> str:
    text = decoded(data)
    if text is None or _NOT_IN_TEXT.search(text):
        raise InvalidInput(
            f"{shown(path)} is not plain text, or is damaged: save it as text, in UTF-8"
        )
    # Old Windows tools end a file with Ctrl-Z.
    return re.sub(r"\r{1,2}\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def shown(path: str | PathLike[str]) -> str:
    """A file's name as it stands in a one-line message."""
    return quoted(str(path), most=200)


@contextmanager
def naming(path: str | PathLike[str]) -> Iterator[None]:
    """Say in which file a mistake is."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"in {shown(path)}: {error}") from None


def decoded(data: bytes) -> str | None:
    for encoding in _encodings(data):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None


def _encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # With no mark, UTF-16 shows itself by the zero in every other byte of Latin text.
    even, odd = data[::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) / 4:
        return ("utf-16-be" if even > odd else "utf-16-le",)
    return "utf-8", "cp1252"
