"""The one place that reads a text file that somebody saved."""

import re
from codecs import BOM_UTF8
from contextlib import AbstractContextManager, suppress
from math import inf
from os import PathLike
from pathlib import Path

from arena.errors import InvalidInput, NotFound, OverLimit, about, quoted
from arena.limits import limits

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
        raise unreadable(path, error) from None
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
    return re.sub(r"\r{1,2}\n|\r", "\n", text)


def shown(path: str | PathLike[str]) -> str:
    """A file's name as it stands in a one-line message."""
    return quoted(str(path), most=200)


def unreadable(path: str | PathLike[str], error: OSError) -> InvalidInput:
    return InvalidInput(f"cannot read {shown(path)}: {error.strerror}")


def naming(path: str | PathLike[str]) -> AbstractContextManager[None]:
    """Say in which file a mistake is."""
    return about(f"in {shown(path)}")


def decoded(data: bytes) -> str | None:
    """Without a byte-order mark, or the Ctrl-Z with which old Windows tools end a file."""
    text = _decode(data)
    return text and text.lstrip("\ufeff").removesuffix("\x1a")


def _decode(data: bytes) -> str | None:
    # The library judges by how a text looks, which in a short list of names is too little: given
    # the choice, it takes some UTF-8 for Windows-1252, and some Windows-1252 for UTF-16.
    is_wide = data.count(0) > len(data) / 4
    if not is_wide:
        with suppress(UnicodeDecodeError):
            return data.decode()
    from charset_normalizer import from_bytes  # Slow to import, and a bot's start must be quick.

    unmarked = ["utf_16_le", "utf_16_be"] if is_wide else ["cp1252"]
    best = from_bytes(data, cp_isolation=["utf_16", "utf_32", *unmarked], threshold=inf).best()
    return None if best is None or data.startswith(BOM_UTF8) else str(best)
