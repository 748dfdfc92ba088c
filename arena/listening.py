"""Serving HTTP so that idle connections and unfinished requests cannot shut others out."""

import asyncio
import resource
import socket
import threading
from collections.abc import Callable
from typing import Any

import h11
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

REQUEST_SECONDS = 10
_LEAST_BYTES_A_SECOND = 16 * 1024
"""A body earns more time as it comes, so that an upload may take as long as it needs."""

_MOST_FILES = 1 << 20


def allow_many_connections() -> None:
    """Each takes a file, and a process usually starts with a limit of 1,024, or 256 on macOS."""
    present, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_FILES if hard == resource.RLIM_INFINITY else hard
    while present != resource.RLIM_INFINITY and wanted > present:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            return
        except (ValueError, OSError):  # macOS claims no limit, and then refuses what is past it.
            wanted //= 2


class TimedRequests(H11Protocol):
    """Closes a connection whose request, with its body, is not whole in time.

    uvicorn times only the silence after a reply, and one byte stops that clock. A reply is not
    timed, so a stream of events lasts.
    """

    _closing: asyncio.TimerHandle | None = None
    _closes_at = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._time_the_request()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._closing and self.conn.their_state is h11.SEND_BODY:
            left = self._closes_at - self.loop.time() + len(data) / _LEAST_BYTES_A_SECOND
            self._close_in(min(left, REQUEST_SECONDS))
        self._time_the_request()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._time_the_request()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_timing()

    def _time_the_request(self) -> None:
        if self.conn.their_state not in (h11.IDLE, h11.SEND_BODY):
            self._stop_timing()
        elif not self._closing:
            self._close_in(REQUEST_SECONDS)

    def _close_in(self, seconds: float) -> None:
        self._stop_timing()
        self._closes_at = self.loop.time() + seconds
        self._closing = self.loop.call_later(seconds, self.transport.close)

    def _stop_timing(self) -> None:
        if self._closing:
            self._closing.cancel()
            self._closing = None


def serve_in_a_thread(app: Callable[..., Any], host: str, port: int) -> None:
    """Serve an ASGI app for as long as the process lives. Raises `OSError` if it cannot listen."""
    family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    both = family == socket.AF_INET6 and socket.has_dualstack_ipv6()
    listener = socket.create_server(address, family=family, dualstack_ipv6=both)
    config = uvicorn.Config(
        app,
        loop="asyncio",  # uvloop would call into Python after its exit, and crash the process.
        http=TimedRequests,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
    )
    threading.Thread(target=uvicorn.Server(config).run, args=([listener],), daemon=True).start()
