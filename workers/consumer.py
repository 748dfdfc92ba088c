"""How a worker waits for a Redis that has gone away."""

from typing import Any

import structlog
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

log = structlog.get_logger()

_RETRY_SECONDS = 0.5


class PatientConsumer(Consumer):
    """Celery's own waits ever longer between tries, up to 30 s, and no setting changes that."""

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
