"""For how long the service has been up without a break, and for how long each bot has been away."""

from collections.abc import Collection

from arena.store.database import Database


class Absences:
    def __init__(self, database: Database) -> None:
        self._database = database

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
