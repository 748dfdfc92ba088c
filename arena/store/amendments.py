"""Voids and luck: what is added to the log about a match after its result."""

from collections.abc import Sequence
from typing import TypeVar

import msgspec

from arena.league import Luck, Void
from arena.store.database import Database, key

Amendment = TypeVar("Amendment", Void, Luck)


class Amendments:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, entry: Void | Luck) -> bool:
        """False if the match has no result, is void already, or has another entry of this kind."""
        kind = str(entry.__struct_config__.tag)
        encoded = msgspec.json.encode(entry)
        return bool(await self._database.run("amend", entry.match, kind, encoded))

    async def of(self, kind: type[Amendment], matches: Sequence[str]) -> dict[str, Amendment]:
        """By match, for those that have one."""
        name = key("log", str(kind.__struct_config__.tag))
        entries = await self._database.call("HMGET", name, *matches) if matches else []
        decoded = (msgspec.json.decode(entry, type=kind) for entry in entries if entry)
        return {entry.match: entry for entry in decoded}

    async def voids_in(self, season: str) -> list[Void]:
        """The latest first."""
        cursor, found = None, {}
        while cursor != 0:
            cursor, page = await self._database.call(
                "HSCAN", key("log", "void"), cursor or 0, "MATCH", f"{season}-*", "COUNT", 5_000
            )
            found.update(page)
        voids = (msgspec.json.decode(entry, type=Void) for entry in found.values())
        return sorted(voids, key=lambda void: (-void.at, void.match))
