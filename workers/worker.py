"""The Celery app and its tasks. The store is async, so the process keeps one event loop for it."""

import asyncio
import os
import socket
import threading
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

import structlog
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from arena.errors import ArenaError
from arena.service.setup import wait_for_store
from arena.service.tasks import SLOW, Task, TaskSender, WorkerLoop
from arena.settings import Settings
from arena.store import Store
from arena.store.broker import celery_app, send_task
from arena.store.workers import QUEUE, SLOW_QUEUE
from workers.slow import keep_slow_worker

log = structlog.get_logger()

T = TypeVar("T")

_RETRY_SECONDS = 0.5
_OPTIONS = ("--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat")
"""One task at a time is enough, as none waits for anything but Redis."""


class _PatientConsumer(Consumer):
    """Retries a lost Redis steadily. Celery backs off to 30 s, and has no setting for it."""

    def ensure_connected(self, conn: Any) -> Any:
        said = False

        def say_once(error: Exception, _interval: float) -> None:
            nonlocal said
            if not said:
                log.warning("waiting for the broker", reason=str(error))
            said = True

        conn.ensure_connection(
            say_once,
            max_retries=None,
            interval_start=_RETRY_SECONDS,
            interval_step=0,
            interval_max=_RETRY_SECONDS,
            callback=maybe_shutdown,
        )
        return conn


class Worker:
    def __init__(self, settings: Settings, *, slow: bool = False) -> None:
        """With `slow` it takes the slow tasks. Otherwise it starts another worker for those."""
        redis_url = settings.redis_url
        self._slow = slow
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._loop = asyncio.new_event_loop()
        self._store = Store.at(redis_url)
        self._app = celery_app(redis_url)
        self._app.conf.update(
            worker_consumer=_PatientConsumer,
            # Otherwise the worker exits when Redis is full or read-only.
            broker_channel_error_retry=True,
            worker_cancel_long_running_tasks_on_connection_loss=True,
        )
        # A task that is lost is soon sent again, so none is kept in Redis until it is done.
        self._app.conf.broker_transport_options["ack_emulation"] = False
        # Tasks are sent and taken in different threads, which cannot share an app.
        self._sender = TaskSender(self._store, partial(send_task, celery_app(redis_url)))
        self._worker_loop = WorkerLoop(self._store, self._name, self._sender.request, settings)
        self._stopped = False
        for task in Task:
            self._app.task(name=task.value)(self._as_function(task))

    def run(self) -> None:
        """Work until SIGTERM or SIGINT."""
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._wait_for(wait_for_store(self._store))
        if self._slow:
            chores = [self._sender.run(SLOW)]
        else:
            chores = [
                self._sender.run(),
                self._worker_loop.keep_beating(),
                self._worker_loop.keep_reconciling(),
                keep_slow_worker(self._store),
            ]
        for chore in chores:
            asyncio.run_coroutine_threadsafe(self._run_or_exit(chore), self._loop)
        log.info("worker started", name=self._name)
        queue = SLOW_QUEUE if self._slow else QUEUE
        try:
            self._app.worker_main(["--quiet", "worker", f"--queues={queue}", *_OPTIONS])
        finally:
            self._stopped = True

    def _as_function(self, task: Task) -> Callable[[], None]:
        def run() -> None:
            self._wait_for(self._worker_loop.do(task))

        return run

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _run_or_exit(self, chore: Coroutine[Any, Any, None]) -> None:
        """Nobody awaits a chore. If one fails, the worker ends, and so is started again."""
        try:
            await chore
        except Exception as error:
            if not self._stopped:  # At exit a chore fails anyway, as no thread can start.
                known = isinstance(error, ArenaError)
                log.error(str(error) if known else "a chore failed", exc_info=not known)
                os._exit(1)  # Every task may be cut short.
