"""Celery, with the store's Redis as its broker."""

import asyncio
import ssl
from urllib.parse import parse_qs, unquote, urlsplit

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

from arena.errors import Unavailable
from arena.store.database import TIMEOUT_SECONDS
from arena.store.nudges import BROKER_PREFIX, QUEUE


def celery_app(url: str) -> Celery:
    parts = urlsplit(url)
    query = parse_qs(parts.query)
    if parts.scheme == "unix":
        database = query.get("db", ["0"])[0]
        url = f"redis+socket://{parts.netloc}{unquote(parts.path)}?virtual_host={database}"
    app = Celery("arena", broker=url, set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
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
        },
    )
    if parts.scheme == "rediss" and "ssl_cert_reqs" not in query:
        # Left alone, kombu does not check the server's certificate.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    return app


async def send_task(app: Celery, task: str) -> None:
    try:
        await asyncio.to_thread(app.send_task, str(task), ignore_result=True)
    except (OperationalError, RedisError, OSError) as error:
        raise Unavailable(f"Redis did not take a task: {error}") from error
