"""A record as JSON, sealed with its digest."""

from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from arena.errors import InvalidInput, tamed
from arena.games import Spec
from arena.games.registry import read_rules
from arena.match.label import Label
from arena.match.record import Record

LABEL = Label("pinochle-arena match", 2)
"""A match of Pinochle is still written as format 1, which every release reads."""


class Sealed(NamedTuple):
    data: bytes
    digest: str


def seal(record: Record) -> Sealed:
    """The record's file, and the digest that is published with its result."""
    label = LABEL if isinstance(record.terms.rules, Spec) else Label(LABEL.kind, 1)
    content = msgspec.to_builtins(label) | msgspec.to_builtins(record)
    digest = _digest(content)
    return Sealed(msgspec.json.encode({**content, "digest": digest}), digest)


def unseal(data: bytes | str) -> tuple[Record, str]:
    """Read a record and its digest, and check that the two agree."""
    _check_label(data)
    try:
        content = msgspec.json.decode(data)
        stated = content.pop("digest", None)
        record, digest = msgspec.convert(content, Record, dec_hook=read_rules), _digest(content)
    except (ValueError, OverflowError, RecursionError) as error:
        raise InvalidInput(f"the record is damaged: {tamed(str(error))}") from None
    if stated != digest:
        raise InvalidInput("the record does not match its own digest: it has been changed")
    return record, digest


def _check_label(data: bytes | str) -> None:
    if not data or data.isspace():
        raise InvalidInput("it is empty")
    try:
        label = msgspec.json.decode(data, type=Label)
    except (ValueError, RecursionError) as error:
        if "truncated" in str(error):
            raise InvalidInput("it is cut short") from None
        raise InvalidInput(f"it is not a match record ({tamed(str(error))})") from None
    label.check(LABEL, "a match record")


def _digest(content: dict[str, Any]) -> str:
    # Of the content and not of the file, so that a record can be indented or saved on Windows.
    return sha256(msgspec.json.encode(content, order="sorted")).hexdigest()
