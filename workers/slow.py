"""The process that takes the slow tasks. A worker starts it only once there are some."""

import asyncio
import os
import subprocess
import sys
import threading
from contextlib import suppress

import structlog

from arena.errors import Unavailable
from arena.store import Store
from arena.store.workers import SLOW_QUEUE

log = structlog.get_logger()

FLAG = "--slow"

_LOOK_SECONDS = 1
_NICENESS = 10


async def keep_slow_worker(store: Store) -> None:
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        with suppress(Unavailable):
            if await store.workers.queued(SLOW_QUEUE):
                await _run_slow_worker()


def follow_parent() -> None:
    """Give way to the bots' clocks, and end with the parent, however that ends."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)  # Every task may be cut short.

    os.nice(_NICENESS)
    threading.Thread(target=wait, daemon=True).start()


async def _run_slow_worker() -> None:
    try:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "workers", FLAG),
            stdin=subprocess.PIPE,
            # Otherwise numpy takes every core.
            env={"OMP_NUM_THREADS": "1", **os.environ},
        )
    except OSError as error:
        log.warning("the slow worker cannot start", reason=str(error))
    else:
        log.info("slow worker started", pid=child.pid)
        log.warning("the slow worker has ended", status=await child.wait())
