"""Getting a call to a referee that answers, and its failure back as an `ArenaError`."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self, TypeAlias, TypeVar

import grpc

from arena.errors import ArenaError, Unavailable
from arena.wire.channels import PING_SECONDS, SILENCE_SECONDS, open_channel
from arena.wire.endpoint import Endpoint
from arena.wire.statuses import error_of
from arena.wire.tls import HEALTH_CHECK, diagnose

Request = TypeVar("Request")
Answer = TypeVar("Answer")
Method: TypeAlias = "Callable[[grpc.Channel], grpc.UnaryUnaryMultiCallable[Request, Answer]]"
Stream: TypeAlias = "Callable[[grpc.Channel], grpc.UnaryStreamMultiCallable[Request, Answer]]"

SLOW = 20
"""How many times longer a call may take if it moves a whole record or reads the whole log."""

_HEARTBEAT_SECONDS = PING_SECONDS / 4
_NO_ANSWER = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,  # From a server that is in the middle of stopping.
)


class BaseClient:
    """Channels to an arena's referees, any of which can take any call.

    A failed call does not say whether it arrived. So a referee is first asked for its health,
    which is safe to repeat, and only one that answers is given the call.
    """

    def __init__(self, endpoint: Endpoint | None = None, *, timeout: float = 30.0) -> None:
        self.endpoint = endpoint or Endpoint.find()
        self._timeout = timeout
        self._lost = False
        self._channels: dict[str, grpc.Channel] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._channels:
            self._channels.popitem()[1].close()

    def _read(self, method: "Method[Request, Answer]", request: Request) -> Answer:
        return self._retrying(
            lambda channel: method(channel)(request, self._timeout, self.endpoint.metadata)
        )

    def _read_stream(self, method: "Stream[Request, Answer]", request: Request) -> list[Answer]:
        timeout = self._timeout * SLOW
        return self._retrying(
            lambda channel: list(method(channel)(request, timeout, self.endpoint.metadata))
        )

    def _write(
        self, method: "Method[Request, Answer]", request: Request, *, slow: bool = False
    ) -> Answer:
        timeout = self._timeout * (SLOW if slow else 1)
        return self._once(lambda channel: method(channel)(request, timeout, self.endpoint.metadata))

    def _retrying(self, call: Callable[[grpc.Channel], Answer]) -> Answer:
        """Make a call that is safe to repeat, at one referee after another if need be."""
        failure = None
        for address, channel in self._answering():
            try:
                with _heartbeat(channel):
                    return call(channel)
            except grpc.RpcError as error:
                failure = self._explain(error, address)
                if not isinstance(failure, Unavailable):
                    break
        raise failure or self._unreachable()

    def _once(self, call: Callable[[grpc.Channel], Answer]) -> Answer:
        """Make a call at most once."""
        for address, channel in self._answering():
            try:
                with _heartbeat(channel):
                    return call(channel)
            except grpc.RpcError as error:
                failure = self._explain(error, address)
            if isinstance(failure, Unavailable):
                cause = str(failure).removesuffix(".")
                raise Unavailable(f"{cause}; see whether the change was made before trying again")
            raise failure
        raise self._unreachable()

    def _answering(self) -> Iterator[tuple[str, grpc.Channel]]:
        if self._lost:
            self.endpoint = self.endpoint.found_again()
        self._lost = False
        # One that answered last time comes first, so that a silent one is waited for only once.
        for address in sorted(self.endpoint.addresses, key=lambda each: each not in self._channels):
            if channel := self._reach(address):
                yield address, channel

    def _reach(self, address: str) -> grpc.Channel | None:
        channel = self._channels.get(address) or open_channel(address, self.endpoint.tls)
        self._channels[address] = channel
        check: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(HEALTH_CHECK)
        try:
            check(b"", timeout=SILENCE_SECONDS)
        except grpc.RpcError as error:
            if error.code() in _NO_ANSWER:
                # A channel that has failed refuses calls until its backoff ends; a new one tries.
                self._channels.pop(address, channel).close()
                return None
        return channel

    def _explain(self, error: grpc.RpcError, address: str) -> ArenaError:
        code = error.code()
        if code == grpc.StatusCode.DEADLINE_EXCEEDED:
            return Unavailable(f"the arena at {address} did not answer in time")
        # The same codes come from a referee that cannot serve, and then its own message is wanted.
        if code in _NO_ANSWER and not self._reach(address):
            return Unavailable(f"lost the connection to the arena at {address}")
        if code == grpc.StatusCode.UNIMPLEMENTED:
            return ArenaError(f"what answers at {address} is no arena, or too old for this")
        return error_of(code, " ".join((error.details() or "").splitlines()))

    def _unreachable(self) -> ArenaError:
        self._lost = True
        for address in self.endpoint.addresses:
            if cause := diagnose(address, self.endpoint.tls):
                return cause
        return Unavailable(
            f"cannot reach an arena at {' or '.join(self.endpoint.addresses)}: "
            "if it is not just restarting, start one with `arena up`, or check ARENA_URL"
        )


@contextmanager
def _heartbeat(channel: grpc.Channel) -> Iterator[None]:
    """Keep the referee hearing from us while a call lasts.

    It pings a connection that has gone quiet. On a slow link that ping would wait behind a long
    answer, and the referee would take us for dead.
    """

    def beat() -> None:
        with suppress(ValueError):  # The channel has been closed.
            while not done.wait(_HEARTBEAT_SECONDS):
                with suppress(grpc.RpcError):
                    check(b"", timeout=_HEARTBEAT_SECONDS)

    check: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(HEALTH_CHECK)
    done = threading.Event()
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
