"""The workers: their heartbeats, their queues of tasks, and the absences that they time."""

from collections.abc import Collection

from arena.store.database import key
from arena.store.part import StorePart

QUEUE = "nudges"
"""The name is public, as a label of `arena_tasks_queued`."""
SLOW_QUEUE = "slow"
SLOW_PREFIX = "arena.slow."
"""The names of the tasks that go to the slow queue begin with this."""
BROKER_PREFIX = key("celery", "")
_LONGEST_QUEUE = 32
_WORKER_SECONDS = 5


class Workers(StorePart):
    transient = ("workers", "workers:passes", "nudge:*", "celery:*")

    async def claim_task(self, task: str, seconds: float) -> bool:
        """Whether to send this task: not if one was claimed so lately, and has not been cleared."""
        queue = BROKER_PREFIX + (SLOW_QUEUE if task.startswith(SLOW_PREFIX) else QUEUE)
        return bool(await self._database.run("claim_task", task, seconds, queue, _LONGEST_QUEUE))

    async def take_turn(self, task: str, seconds: float) -> bool:
        """Like `claim_task`, for a worker that will do the task itself, whatever is queued."""
        return bool(await self._database.run("claim_task", task, seconds))

    async def clear_task(self, task: str) -> None:
        await self._database.call("DEL", key("nudge", task))

    async def queued(self, queue: str = QUEUE) -> int:
        return int(await self._database.call("LLEN", BROKER_PREFIX + queue))

    async def beat(self, worker: str, pass_seconds: float = 0) -> None:
        await self._database.run("worker_beat", worker, _WORKER_SECONDS, pass_seconds)

    async def longest_pass(self) -> float:
        """The seconds that the slowest live worker has taken over its last `reconcile`, or this."""
        passes = await self._database.fields(key("workers", "passes"), await self.live())
        return max((float(each or 0) for each in passes), default=0.0)

    async def live(self) -> list[str]:
        return sorted(await self._database.run("workers"))


class Absences(StorePart):
    transient = ("awake", "absent")

    async def awake(self) -> None:
        """Note that the service is up. A gap of some seconds between two calls is an outage."""
        await self._database.run("awake")

    async def note(self, absent: Collection[str]) -> dict[str, float]:
        """Note that these bots, and no others, are away. Returns for how long each has been.

        After an outage, every absence starts again.
        """
        bots = list(absent)
        seconds = await self._database.run("absent", *bots)
        return dict(zip(bots, map(float, seconds), strict=True))
