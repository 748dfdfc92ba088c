"""What every group of the client's methods stands on: a connection, and checks of arguments."""

from collections.abc import Callable, Iterable
from typing import Self, TypeVar

import grpc

from arena.client.connection import Answer, Connection
from arena.errors import InvalidInput, quoted
from arena.wire.endpoint import Endpoint

Request = TypeVar("Request")

SLOW = 20
"""How many times longer a call may take if it moves a whole record or reads the whole log."""


class Calls:
    def __init__(self, endpoint: Endpoint | None = None, *, timeout: float = 30.0) -> None:
        self._connection = Connection(endpoint)
        self._timeout = timeout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @property
    def endpoint(self) -> Endpoint:
        return self._connection.endpoint

    def _read(
        self,
        method: "Callable[[grpc.Channel], grpc.UnaryUnaryMultiCallable[Request, Answer]]",
        request: Request,
    ) -> Answer:
        return self._connection.read(
            lambda channel: method(channel)(request, self._timeout, self.endpoint.metadata)
        )

    def _write(
        self,
        method: "Callable[[grpc.Channel], grpc.UnaryUnaryMultiCallable[Request, Answer]]",
        request: Request,
        patience: int = 1,
    ) -> Answer:
        timeout = self._timeout * patience
        return self._connection.write(
            lambda channel: method(channel)(request, timeout, self.endpoint.metadata)
        )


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


def _flaw(value: float, wanted: str) -> str:
    if value < 0:
        return "cannot be negative"
    return "is far too large" if value > _UINT32_MAX / 1000 else f"must be {wanted}, not {value}"
