"""Checks that an argument is one that a request can carry."""

from collections.abc import Iterable
from datetime import datetime
from typing import TypeVar

from arena.errors import InvalidInput, quoted

Count = TypeVar("Count", bound=int | None)

_UINT32_MAX = 2**32 - 1


def text(value: str) -> str:
    try:
        value.encode()
    except UnicodeEncodeError:
        raise InvalidInput(f"{quoted(value)} is not valid UTF-8 text") from None
    return value


def texts(values: Iterable[str]) -> list[str]:
    """A lone string is one name, not a list of its letters."""
    return [text(values)] if isinstance(values, str) else [text(value) for value in values]


def count(value: Count, what: str) -> Count:
    if value is not None and not (isinstance(value, int) and 0 <= value <= _UINT32_MAX):
        raise InvalidInput(f"{what} {_flaw(value, 'a whole number')}")
    return value


def milliseconds(seconds: float | None, what: str) -> int | None:
    if seconds is None:
        return None
    if not 0 <= seconds * 1000 <= _UINT32_MAX:
        raise InvalidInput(f"{what} {_flaw(seconds, 'a number of seconds')}")
    return round(seconds * 1000)


def timestamp(time: datetime, what: str) -> float:
    if time.utcoffset() is None:
        raise InvalidInput(f"{what} needs a time zone")
    return time.timestamp()


def _flaw(value: float, wanted: str) -> str:
    if value < 0:
        return "cannot be negative"
    return "is far too large" if value > _UINT32_MAX / 1000 else f"must be {wanted}, not {value}"
