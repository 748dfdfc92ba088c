"""Reading a match's record, however it was saved, and only if it is true."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from os import PathLike
from typing import NamedTuple

from arena.errors import InvalidInput, about
from arena.files.saving import FileKind
from arena.files.text import read_text, shown
from arena.games import GameError, Spec
from arena.games.registry import provider
from arena.games.rules import Rules
from arena.match import Record, unseal, verify
from arena.match.record_file import LABEL

RECORD = FileKind("a match's record", rb'\{\s*"kind"\s*:\s*"%s"' % LABEL.kind.encode())


class Verified(NamedTuple):
    record: Record
    digest: str
    turns: int


def load_record(path: str | PathLike[str], published: str | None = None) -> Verified:
    """Read a file as `read_record` reads its text."""
    return read_record(read_text(path, "record_bytes"), shown(path), published)


def read_record(data: bytes | str, name: str, published: str | None = None) -> Verified:
    """A record that replays and has the `published` digest. A refusal starts with `name`."""
    with about(name):
        record, digest = unseal(data)
        if published is not None and digest != published:
            raise InvalidInput(
                f"its digest is {digest}, not the published {published}: "
                "it has been changed, or is of another match"
            )
        with using_the_game(record.terms.rules, name):
            return Verified(record, digest, verify(record))


@contextmanager
def using_the_game(rules: Rules, name: str) -> Iterator[None]:
    """To replay `name`. A game that is missing or fails is not taken for a flaw in the record."""
    if not isinstance(rules, Spec):
        yield
        return
    try:
        with redirect_stdout(sys.stderr):  # What its code prints must not get into a result.
            provider(rules.kind)
            yield
    except GameError as error:
        raise GameError(
            f"{name} may be sound, but cannot be replayed without a working package "
            f"for {rules.base}: {error}"
        ) from None
