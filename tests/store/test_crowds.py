import asyncio

from arena.store.database import Database, connect


async def test_a_crowd_of_commands_gets_its_own_replies_over_few_connections(redis_server):
    database = Database(connect(redis_server.url))
    before = (await database.call("INFO"))["total_connections_received"]
    replies = await asyncio.gather(
        *(database.call("ECHO", str(number), raw=number % 2) for number in range(2000))
    )
    assert replies == [b"%d" % number if number % 2 else str(number) for number in range(2000)]
    assert (await database.call("INFO"))["total_connections_received"] - before < 12
    await database.close()
