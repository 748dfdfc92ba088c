"""The baseline: a bare grpc.aio echo of one turn-sized message, with no game and no protobuf."""

import asyncio
import multiprocessing
import time
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import grpc

from arena.wire.channels import CHANNEL_OPTIONS

TURN_BYTES = 160
"""About the mean size of a turn of `partnership`."""
_WARM_UP_SECONDS = 1


def round_trips_a_second(clients: int, in_flight: int, seconds: float) -> float:
    """With this process as the server, and the messages in flight shared among the clients."""
    return asyncio.run(_serve(clients, in_flight // clients, seconds))


async def _serve(clients: int, in_flight: int, seconds: float) -> float:
    async def echo(_: AsyncIterator[bytes], context: grpc.aio.ServicerContext[Any, Any]) -> None:
        while (message := await context.read()) is not grpc.aio.EOF:
            await context.write(message)

    handler: Any = grpc.stream_stream_rpc_method_handler(echo)
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler("e", {"e": handler})])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    loop = asyncio.get_running_loop()
    with ProcessPoolExecutor(clients, multiprocessing.get_context("spawn")) as pool:
        rates = await asyncio.gather(
            *(
                loop.run_in_executor(pool, _client, address, in_flight, seconds)
                for _ in range(clients)
            )
        )
    await server.stop(None)
    return sum(rates)


def _client(address: str, in_flight: int, seconds: float) -> float:
    async def converse() -> float:
        async with grpc.aio.insecure_channel(address, CHANNEL_OPTIONS) as channel:
            call: Any = channel.stream_stream("/e/e")()
            for _ in range(in_flight):
                await call.write(bytes(TURN_BYTES))
            for length in (_WARM_UP_SECONDS, seconds):
                count, start = 0, time.perf_counter()
                while (elapsed := time.perf_counter() - start) < length:
                    await call.write(await call.read())
                    count += 1
            await call.done_writing()
            while await call.read():
                pass
        return count / elapsed

    return asyncio.run(converse())
