"""Errors that are meant for people: one line that names the cause and, if there is one, the cure.

The referee turns each class into a gRPC status, and the client turns it back.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

__all__ = [
    "AlreadyExists",
    "ArenaError",
    "Forbidden",
    "InvalidInput",
    "NotFound",
    "OverLimit",
    "Refused",
    "Replaced",
    "Unauthenticated",
    "Unavailable",
]

JOINERS = "\u200c\u200d"
"""Persian and the Indic scripts need these inside words, though Unicode calls them unprintable."""


class ArenaError(Exception):
    """Something was refused or failed, for the reason in the message."""


class InvalidInput(ArenaError, ValueError):
    """What was typed, sent or read makes no sense, whatever the state of the arena."""


class NotFound(ArenaError):
    """Nothing has that name."""


class AlreadyExists(ArenaError):
    """Something else has that name."""


class Refused(ArenaError):
    """The request is sound, but cannot be granted as things stand."""


class OverLimit(ArenaError):
    """One of the stated limits was passed."""


class Unauthenticated(ArenaError):
    """The token is missing or unknown."""


class Forbidden(ArenaError):
    """The token is good, but not for this."""


class Replaced(ArenaError):
    """A newer stream with the same token took this one's place."""


class Unavailable(ArenaError):
    """A part of the service cannot be reached or cannot write. Trying again may work."""


def first_of(error: BaseException) -> BaseException:
    """The error itself, or the first in a group, such as a `TaskGroup` raises."""
    return first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


@contextmanager
def about(what: str) -> Iterator[None]:
    """Begin the message of any `InvalidInput` in the block with what it is about."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{what}: {error}") from None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The tail of a message about a misspelt word; empty if no choice is near it."""
    near = get_close_matches(word, list(choices), n=1)
    return f"; did you mean {near[0]!r}?" if near else ""


def either(choices: Iterable[object]) -> str:
    """`A, B or C`."""
    *some, last = map(str, choices)
    return f"{', '.join(some)} or {last}" if some else last


def quoted(text: str, most: int = 60) -> str:
    """Somebody's text, made short and harmless enough to stand in a one-line message."""
    return repr(text if len(text) <= most else text[:most] + "…")


def listed(texts: Sequence[str], most: int = 8, longest: int = 60) -> str:
    """The first few of somebody's texts, each `quoted`."""
    some = ", ".join(quoted(text, longest) for text in texts[:most])
    return f"{some}, …" if texts[most:] else some


def harmless(text: str) -> str:
    """Somebody's lines, with a mark in place of each character that a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" or c in JOINERS else "\ufffd" for c in text)


def one_line(text: str, most: int = 200) -> str:
    """Somebody's text, cut short and `harmless`, with one space for each run of white space."""
    return harmless(" ".join(text[:most].split()))


def tamed(text: str, most: int = 200) -> str:
    """Like `one_line`, but it keeps the spaces as they were, and marks a line end or a tab."""
    return "".join(char if char.isprintable() else "\ufffd" for char in text[:most])
