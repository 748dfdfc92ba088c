"""How far along the results log each league's luck has been weighed."""

import msgspec
from msgspec import Struct

from arena.store.database import Database, key
from arena.store.results import START


class Weighed(Struct, frozen=True, omit_defaults=True):
    """It is compared as text, which a new field with a default must leave as it is."""

    position: str = START
    """Of the last entry that is done with."""
    games: tuple[tuple[float, ...], ...] = ()
    """The luck of the first games of the next match, if that is too long for one task."""


class LuckProgress:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, league: str) -> Weighed:
        stored = await self._database.call("HGET", key("luck"), league)
        return msgspec.json.decode(stored, type=Weighed) if stored else Weighed()

    async def advance(self, league: str, start: Weighed, end: Weighed) -> None:
        """Does nothing if another worker has moved on from `start` already."""
        await self._database.run("luck", league, *map(msgspec.json.encode, (start, end)))
