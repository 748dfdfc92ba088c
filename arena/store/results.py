"""The results log."""

from collections.abc import AsyncIterator, Iterable, Sequence

from arena.league import Result
from arena.store.database import Database, key
from arena.store.log_entries import LogEntry, unpack_entry
from arena.store.values import Fixture

START = "0-0"
"""The position before the first entry."""
_PAGE = 1_000


class Results:
    """The log only grows. `Matches.finish` and `Amendments.add` write it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def count(self) -> int:
        """Of all its entries."""
        return int(await self._database.call("XLEN", key("log")))

    async def after(self, position: str, most: int) -> list[tuple[str, LogEntry]]:
        """The next entries, each with its position."""
        return await self._range("XRANGE", f"({position}", "+", most)

    async def latest(self, most: int) -> list[Result]:
        """The results among the last entries, newest first."""
        entries = await self._range("XREVRANGE", "+", "-", most)
        return [entry for _, entry in entries if isinstance(entry, Result)]

    async def entries(self) -> AsyncIterator[LogEntry]:
        """All of them, oldest first."""
        position = START
        while page := await self.after(position, _PAGE):
            position = page[-1][0]
            for _, entry in page:
                yield entry

    async def of(self, fixtures: Sequence[Fixture]) -> list[Result | None]:
        found = await self.find(fixture.match for fixture in fixtures)
        return [found.get(fixture.match) for fixture in fixtures]

    async def find(self, matches: Iterable[str]) -> dict[str, Result]:
        """By match, for those that have one."""
        wanted = sorted(matches)
        entries = await self._database.run("results", *wanted, raw=True) if wanted else []
        found = map(unpack_entry, filter(None, entries))
        return {entry.match: entry for entry in found if isinstance(entry, Result)}

    async def _range(
        self, command: str, first: str, last: str, most: int
    ) -> list[tuple[str, LogEntry]]:
        rows = await self._database.call(command, key("log"), first, last, "COUNT", most, raw=True)
        return [(id.decode(), unpack_entry(fields[b"entry"])) for id, fields in rows]
