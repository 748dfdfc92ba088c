import asyncio

import grpc

from arena.units import MIB
from arena.wire.channels import open_aio_channel


async def test_megabytes_of_turns_can_be_on_their_way_to_a_bot():
    written = asyncio.Event()

    async def write(_, context):
        for _ in range(32):
            await context.write(bytes(MIB // 16))
        written.set()

    methods = {"Play": grpc.stream_stream_rpc_method_handler(write)}
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler("Test", methods)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    async with open_aio_channel(f"127.0.0.1:{port}", None) as channel:
        call = channel.stream_stream("/Test/Play")()
        await asyncio.wait_for(written.wait(), 20)
        assert sum([len(frame) async for frame in call]) == 2 * MIB
    await server.stop(None)
