"""Reaching the Redis of a data folder, whether or not `arena up` is running there."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from arena.environment import variable
from arena.errors import NotFound, Refused
from arena.files.disk import full_disk_under
from arena.settings import DataFolder
from arena.stack.folder import claimed, is_claimed
from arena.stack.interrupts import Interrupts
from arena.stack.parts import redis_part
from arena.stack.redis_server import find_server, own_redis
from arena.stack.supervisor import Supervisor
from arena.stack.waiting import once_available
from arena.store import Store


@contextmanager
def redis_of(folder: DataFolder, say: Callable[[str], None], *, create: bool) -> Iterator[str]:
    """Yields a URL: ARENA_REDIS_URL, or that of the folder's own Redis, started if need be."""
    if url := variable("ARENA_REDIS_URL"):
        yield url
        return
    data = folder.path / "redis"
    if not data.is_dir():
        if folder.organiser_token.exists():
            raise Refused(f"the arena in {folder.path} has an outside Redis: set ARENA_REDIS_URL")
        if not create:
            raise NotFound(f"there is no arena in {folder.path}: set ARENA_DATA or ARENA_REDIS_URL")
    if folder.endpoints.exists() and is_claimed(folder):
        yield own_redis(data)[1]
        return
    interrupts = Interrupts()
    with interrupts.handled(), claimed(folder) as lock:
        command, url = own_redis(data, find_server(say=say))
        logs = folder.path / "logs"
        supervisor = Supervisor(
            logs,
            say=say,
            give_up=interrupts.fail,
            inherited=[lock],
            full_disk=partial(full_disk_under, folder),
        )
        try:
            supervisor.start(redis_part(command, data))
            once_available(lambda: asyncio.run(_ask(url)), float("inf"), say)
            yield url
        finally:
            interrupts.stopping = True
            supervisor.stop(interrupts.hurry)


async def _ask(url: str) -> None:
    async with Store.at(url) as store:
        await store.now()
