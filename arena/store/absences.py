"""For how long the service has been up without a break, and for how long each bot has been away."""

from collections.abc import Collection

from arena.store.database import Database

OUTAGE_SECONDS = 3.5
"""A longer gap between calls of `awake` is an outage. It is below a lease less a heartbeat."""


class Absences:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def awake(self) -> float:
        """Note that the service is up, and return for how long it has been.

        After an outage, every absence starts again.
        """
        return float(await self._database.run("awake", OUTAGE_SECONDS))

    async def note(self, absent: Collection[str]) -> dict[str, float]:
        """Note that these bots, and no others, are away. Returns for how long each has been."""
        bots = list(absent)
        seconds = await self._database.run("absent", *bots)
        return dict(zip(bots, map(float, seconds), strict=True))
