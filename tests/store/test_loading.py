import asyncio

from arena.errors import Unavailable
from arena.store import Store
from tests.harness import Part, RedisServer


async def test_a_redis_that_is_loading_is_not_taken_for_one_with_no_append_only_file(tmp_path):
    server = RedisServer(tmp_path, "--key-load-delay", "100")
    try:
        with server.client.pipeline(transaction=False) as writes:
            for number in range(5000):
                writes.set(number, 1)
            writes.execute()
        server.kill()
        Part.start(server)  # Without waiting for it to load.
        refusals, health = set(), None
        async with Store.at(server.url) as store:
            while health is None:
                try:
                    health = await store.health()
                except Unavailable as refusal:
                    refusals.add(str(refusal))
                    await asyncio.sleep(0.01)
    finally:
        server.kill()
    assert "Redis is still loading its data" in refusals
    assert (health.durable, health.warnings) == (True, [])
