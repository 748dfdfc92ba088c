"""A record as JSON, sealed with its digest."""

from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from arena.errors import InvalidInput, tamed
from arena.match.record import Record

KIND = "pinochle-arena match"
FORMAT = 1


class Sealed(NamedTuple):
    data: bytes
    digest: str


class _Label(msgspec.Struct):
    """Read first and alone, so that no memory is spent on a large file of some other kind."""

    kind: str = ""
    format: int = 0


def seal(record: Record) -> Sealed:
    """The record's file, and the digest that is published with its result."""
    content = {"kind": KIND, "format": FORMAT, **msgspec.to_builtins(record)}
    digest = _digest(content)
    return Sealed(msgspec.json.encode({**content, "digest": digest}), digest)


def unseal(data: bytes | str) -> tuple[Record, str]:
    """Read a record and its digest, and check that the two agree."""
    _check_label(data)
    try:
        content = msgspec.json.decode(data)
        stated = content.pop("digest", None)
        record, digest = msgspec.convert(content, Record), _digest(content)
    except (ValueError, OverflowError, RecursionError) as error:
        raise InvalidInput(f"the record is damaged: {tamed(str(error))}") from None
    if stated != digest:
        raise InvalidInput("the record does not match its own digest: it has been changed")
    return record, digest


def _check_label(data: bytes | str) -> None:
    if not data or data.isspace():
        raise InvalidInput("it is empty")
    try:
        label = msgspec.json.decode(data, type=_Label)
    except msgspec.ValidationError:
        label = _Label()
    except (ValueError, RecursionError) as error:
        if "truncated" in str(error):
            raise InvalidInput("it is cut short") from None
        raise InvalidInput(f"it is not a match record ({tamed(str(error))})") from None
    if label.kind != KIND or label.format < 1:
        raise InvalidInput("it is not a match record")
    if label.format > FORMAT:
        raise InvalidInput(
            f"the record's format is newer than {FORMAT}, the latest that this release reads: "
            "upgrade Pinochle Arena"
        )


def _digest(content: dict[str, Any]) -> str:
    # Of the content and not of the file, so that a record can be indented or saved on Windows.
    return sha256(msgspec.json.encode(content, order="sorted")).hexdigest()
