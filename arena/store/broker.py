"""Celery, with the store's Redis as its broker."""

import asyncio
from urllib.parse import quote, urlencode, urlsplit

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError
from redis.connection import parse_url

from arena.errors import Unavailable
from arena.settings import join_address
from arena.store.database import TIMEOUT_SECONDS
from arena.store.workers import BROKER_PREFIX, QUEUE, SLOW_PREFIX, SLOW_QUEUE


def celery_app(url: str) -> Celery:
    app = Celery("arena", set_as_current=False)
    broker = _broker_url(url)
    app.conf.update(
        # Unlike `broker_url`, these do not give way to somebody else's CELERY_BROKER_URL.
        broker_read_url=broker,
        broker_write_url=broker,
        task_default_queue=QUEUE,
        task_routes={f"{SLOW_PREFIX}*": {"queue": SLOW_QUEUE}},
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "global_keyprefix": BROKER_PREFIX,
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            # Otherwise a worker whose connection has gone silent takes no task for up to 51 s.
            "health_check_interval": 2,
        },
    )
    return app


def _broker_url(url: str) -> str:
    """The same server, user and database, which kombu must be told in other words."""
    scheme, given = urlsplit(url).scheme, parse_url(url)  # type: ignore[no-untyped-call]
    user, password = (quote(given.get(part, ""), safe="") for part in ("username", "password"))
    login, database = f"{user}:{password}@" if user or password else "", given.get("db", 0)
    if scheme == "unix":
        return f"redis+socket://{login}{quote(given['path'])}?virtual_host={database}"
    address = join_address(given.get("host", "localhost"), given.get("port", 6379))
    if scheme == "redis":
        return f"redis://{login}{address}/{database}"
    # Left alone, kombu does not check the server's certificate.
    tls = {"ssl_cert_reqs": "required"} | {k: v for k, v in given.items() if k.startswith("ssl_")}
    return f"rediss://{login}{address}/{database}?{urlencode(tls)}"


async def send_task(app: Celery, task: str) -> None:
    await asyncio.to_thread(_send, app, str(task))


def _send(app: Celery, task: str) -> None:
    with app.producer_or_acquire() as producer:
        try:
            app.send_task(task, ignore_result=True, producer=producer)
        except (OperationalError, RedisError, OSError) as error:
            producer.connection.collect()  # After a failover, only a new one finds the primary.
            raise Unavailable(f"Redis did not take a task: {error}") from error
