"""The socket that a sandbox is given, and the allowance that keeps it from swamping the runner."""

import asyncio
import socket
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress

MOST_A_TURN = {"connections": 8, "calls": 8, "messages": 64, "bytes": 64 * 1024}
_PIECE_BYTES = 16 * 1024


class Allowance:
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


@asynccontextmanager
async def socket_proxy(outer: str, inner: str, allowance: Allowance) -> AsyncIterator[None]:
    """Listen at one Unix socket, and relay to another whatever is within the allowance.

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
            allowance.open_connections -= 1
            connection.close()

        if not allowance.spend("connections"):
            loop.remove_reader(listener)
            connection.close()
            return
        allowance.open_connections += 1
        relays.add(relay := asyncio.create_task(_relay(connection, inner, allowance)))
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


async def _relay(connection: socket.socket, inner: str, allowance: Allowance) -> None:
    with suppress(ConnectionError), ExitStack() as stack:
        reader, writer = await asyncio.open_unix_connection(sock=connection)
        stack.callback(writer.transport.abort)
        our_reader, our_writer = await asyncio.open_unix_connection(inner)
        stack.callback(our_writer.transport.abort)
        both_ways = [
            asyncio.create_task(_pump(reader, our_writer, lambda n: allowance.spend("bytes", n))),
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
