import asyncio

from arena.errors import Unavailable
from arena.service.tasks import Task, TaskSender, perform


async def test_tasks_coalesce_until_a_worker_takes_one_or_it_is_given_up_for_lost(store, clock):
    async def claims():
        return sum([await store.workers.claim_task(Task.PLACE, 1) for _ in range(3)])

    assert await claims() == 1
    await perform(store, Task.PLACE, print)
    assert await claims() == 1
    assert await claims() == 0
    clock.seconds += 1
    assert await claims() == 1


async def test_tasks_do_not_pile_up_while_no_worker_takes_them(store, redis_server):
    redis_server.client.lpush("arena:celery:nudges", *range(32))
    assert not await store.workers.claim_task(Task.PLACE, 1)
    assert await store.workers.take_turn(Task.RECONCILE, 1)


async def test_tasks_are_still_sent_after_the_broker_has_failed(store, clock):
    sent = asyncio.Queue()

    async def send(task):
        sent.put_nowait(task)
        clock.seconds += 1
        sender.request(task)
        raise Unavailable("Redis is down")

    sender = TaskSender(store, send)
    running = asyncio.create_task(sender.run())
    sender.request(Task.PLACE)
    assert [await sent.get(), await sent.get()] == [Task.PLACE] * 2
    running.cancel()
