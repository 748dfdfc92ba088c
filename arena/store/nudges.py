"""The flags by which nudges coalesce, the length of their queue, and the workers' heartbeats."""

from arena.store.database import Database, key

QUEUE = "nudges"
BROKER_PREFIX = key("celery", "")
_LONGEST_QUEUE = 32
_WORKER_SECONDS = 5


class Nudges:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def claim(self, task: str, seconds: float) -> bool:
        """Whether to send this task: not if one was claimed so lately, and has not been cleared."""
        queue = BROKER_PREFIX + QUEUE
        return bool(await self._database.run("nudge", task, seconds, queue, _LONGEST_QUEUE))

    async def clear(self, task: str) -> None:
        await self._database.call("DEL", key("nudge", task))

    async def queued(self) -> int:
        return int(await self._database.call("LLEN", BROKER_PREFIX + QUEUE))

    async def beat(self, worker: str) -> None:
        await self._database.run("worker_beat", worker, _WORKER_SECONDS)

    async def workers(self) -> list[str]:
        return sorted(await self._database.run("workers"))
