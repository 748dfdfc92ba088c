import asyncio

import psutil

from arena.service.tasks import Task
from arena.store.broker import celery_app, send_task
from arena.store.workers import SLOW_QUEUE
from tests.harness import Service
from tests.waiting import eventually, is_alive


def test_a_slow_task_starts_a_process_that_ends_with_its_worker(tmp_path):
    with Service(tmp_path, referees=0) as service:
        [worker], redis = service.workers, service.redis
        eventually(lambda: worker.logged("worker started"), "the worker")
        assert not psutil.Process(worker.process.pid).children()

        asyncio.run(send_task(celery_app(redis.url), Task.FIT))
        [started] = eventually(lambda: worker.logged("slow worker started"), "the slow worker")
        slow = psutil.Process(started["pid"])
        eventually(lambda: not redis.client.llen(f"arena:celery:{SLOW_QUEUE}"), "its task")

        worker.kill()
        eventually(lambda: not is_alive(slow), "its end")
