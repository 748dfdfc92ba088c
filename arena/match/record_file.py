"""A record as JSON, sealed with its digest."""

from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from arena.errors import InvalidInput
from arena.match.record import Record

KIND = "pinochle-arena match"
FORMAT = 1


class Sealed(NamedTuple):
    data: bytes
    digest: str


def seal(record: Record) -> Sealed:
    """The record's file, and the digest that is published with its result."""
    content = {"kind": KIND, "format": FORMAT, **msgspec.to_builtins(record)}
    digest = _digest(content)
    return Sealed(msgspec.json.encode({**content, "digest": digest}), digest)


def unseal(data: bytes | str) -> tuple[Record, str]:
    """Read a record and its digest, and check that the two agree."""
    try:
        content = msgspec.json.decode(data)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"this is not a match record, or it is cut short: {error}") from None
    if not isinstance(content, dict) or content.get("kind") != KIND:
        raise InvalidInput("this is JSON, but not a match record")
    if content.get("format") != FORMAT:
        raise InvalidInput(
            f"this record is not of format {FORMAT}, the latest that this release reads: "
            "upgrade Pinochle Arena"
        )
    digest = content.pop("digest", None)
    try:
        record = msgspec.convert(content, Record)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"this record is damaged: {error}") from None
    if digest != _digest(content):
        raise InvalidInput("this record does not match its digest: it has been changed")
    return record, digest


def _digest(content: dict[str, Any]) -> str:
    # Of the content and not of the file, so that a record can be indented or saved on Windows.
    return sha256(msgspec.json.encode(content, order="sorted")).hexdigest()
