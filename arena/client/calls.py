"""What every group of the client's methods stands on."""

from collections.abc import Callable
from typing import Self, TypeVar

import grpc

from arena.client.connection import Answer, Connection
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
