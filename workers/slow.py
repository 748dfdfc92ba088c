"""The process that takes the slow tasks. A worker starts it only once there are some."""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress

import structlog

from arena.errors import Unavailable
from arena.store import Store
from arena.store.workers import SLOW_QUEUE

log = structlog.get_logger()

FLAG = "--slow"
NICENESS = 10
"""It gives way to the bots' clocks."""

_LOOK_SECONDS = 1


async def keep_slow_worker(store: Store) -> None:
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        with suppress(Unavailable):
            if await store.workers.queued(SLOW_QUEUE):
                await _run_slow_worker()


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
