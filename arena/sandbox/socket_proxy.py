"""The socket that a sandbox is given, and the quota that keeps it from swamping the runner."""

import asyncio
import os
import socket
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import grpc

from arena.errors import Unavailable
from arena.programs.play_server import PlayServer
from arena.programs.play_session import PlaySession
from arena.sandbox.inside.order import URL
from arena.v1 import play_pb2
from arena.wire.turns import Turn

MOST_A_TURN = {"connections": 8, "calls": 8, "messages": 64, "bytes": 64 * 1024}
_PIECE_BYTES = 16 * 1024
_OPTIONS = [
    ("grpc.max_receive_message_length", MOST_A_TURN["bytes"]),
    ("grpc.max_concurrent_streams", 2 * MOST_A_TURN["calls"]),  # So that the excess is seen.
    ("grpc.compression_enabled_algorithms_bitset", 1),  # None: it would get round the quota.
    # A frozen bot answers no pings, and its own come in bursts.
    ("grpc.keepalive_time_ms", 2**31 - 1),
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.max_ping_strikes", 0),
]


class Quota:
    """What a sandbox may send from the start of one turn to the start of the next."""

    def __init__(self, on_excess: Callable[[str], None]) -> None:
        self._on_excess = on_excess
        self._spent: Counter[str] = Counter()
        self.open_connections = 0
        self.exceeded = False

    def renew(self) -> None:
        self._spent = Counter(connections=self.open_connections)

    def spend(self, kind: str, amount: int = 1) -> bool:
        """Returns whether it may. Once it has been refused one thing, it is refused all."""
        self._spent[kind] += amount
        if self._spent[kind] > MOST_A_TURN[kind] and not self.exceeded:
            self.exceeded = True
            self._on_excess(f"passed the limit of {MOST_A_TURN[kind]:,} {kind} in one turn")
        return not self.exceeded


class MeteredSession(PlaySession):
    def __init__(self, name: str, changed: Callable[[], None]) -> None:
        super().__init__(name, changed, URL)
        self.quota = Quota(self.offend)

    def hear(self, frame: play_pb2.PlayRequest) -> None:
        if self.quota.spend("messages", len(frame.readies) + len(frame.answers) or 1):
            super().hear(frame)

    def ask(self, turn: Turn) -> None:
        self.quota.renew()
        super().ask(turn)

    def end(self, end: play_pb2.GameEnd) -> None:
        self.quota.renew()
        super().end(end)


class _CallCounter(grpc.aio.ServerInterceptor):
    """Counts calls, whether or not there is such a method."""

    def __init__(self, quota: Quota) -> None:
        self._quota = quota

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        return await continuation(handler_call_details) if self._quota.spend("calls") else None


async def listen(session: MeteredSession, parent: Path, stack: AsyncExitStack) -> tuple[Path, str]:
    """Serve in a new, private folder under `parent`. Returns the socket and its token."""
    folder = Path(stack.enter_context(TemporaryDirectory(dir=parent)))
    stack.callback(os.close, handle := os.open(folder, os.O_RDONLY))
    short = f"/proc/self/fd/{handle}"  # A socket's path has at most 107 bytes.
    server = grpc.aio.server(interceptors=[_CallCounter(session.quota)], options=_OPTIONS)
    token = PlayServer(session, server).token
    try:
        server.add_insecure_port(f"unix:{short}/inner")
    except RuntimeError:
        raise Unavailable(f"cannot make a socket in {parent}") from None
    stack.push_async_callback(server.stop, None)
    await server.start()
    await stack.enter_async_context(_proxy(f"{short}/outer", f"{short}/inner", session.quota))
    return folder / "outer", token


@asynccontextmanager
async def _proxy(outer: str, inner: str, quota: Quota) -> AsyncIterator[None]:
    """Listen at one Unix socket, and relay to another whatever is within the quota.

    gRPC takes any number of connections, pings and settings, and never tells us of them.
    An asyncio server would leave open the connections that it was accepting when it was closed.
    """
    loop = asyncio.get_running_loop()
    relays: set[asyncio.Task[None]] = set()

    def admit() -> None:
        try:
            connection, _ = listener.accept()
        except OSError:
            return  # If one is still waiting, the loop calls again.

        def done(relay: asyncio.Task[None]) -> None:
            relays.remove(relay)
            quota.open_connections -= 1
            connection.close()

        if not quota.spend("connections"):
            loop.remove_reader(listener)
            connection.close()
            return
        quota.open_connections += 1
        relays.add(relay := asyncio.create_task(_relay(connection, inner, quota)))
        relay.add_done_callback(done)

    with socket.socket(socket.AF_UNIX) as listener:
        listener.setblocking(False)
        listener.bind(outer)
        listener.listen(MOST_A_TURN["connections"])
        loop.add_reader(listener, admit)
        try:
            yield
        finally:
            loop.remove_reader(listener)
            for relay in relays:
                relay.cancel()


async def _relay(connection: socket.socket, inner: str, quota: Quota) -> None:
    with suppress(ConnectionError), ExitStack() as stack:
        reader, writer = await asyncio.open_unix_connection(sock=connection)
        stack.callback(writer.transport.abort)
        our_reader, our_writer = await asyncio.open_unix_connection(inner)
        stack.callback(our_writer.transport.abort)
        both_ways = [
            asyncio.create_task(_pump(reader, our_writer, lambda n: quota.spend("bytes", n))),
            asyncio.create_task(_pump(our_reader, writer, lambda _: True)),
        ]
        for pump in both_ways:
            stack.callback(pump.cancel)
        await asyncio.wait(both_ways, return_when=asyncio.FIRST_COMPLETED)


async def _pump(
    source: asyncio.StreamReader, sink: asyncio.StreamWriter, may_pass: Callable[[int], bool]
) -> None:
    with suppress(ConnectionError):
        while (piece := await source.read(_PIECE_BYTES)) and may_pass(len(piece)):
            sink.write(piece)
            await sink.drain()
