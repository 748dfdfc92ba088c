"""The results log."""

from collections.abc import AsyncIterator, Iterable, Sequence

import msgspec

from arena.league import Luck, Result, Void
from arena.store.database import Database, key
from arena.store.values import Fixture

Entry = Result | Void | Luck

START = "0-0"
"""The position before the first entry."""
_PAGE = 1_000

_read_entry = msgspec.json.Decoder(Entry).decode
_read_result = msgspec.json.Decoder(Result).decode


class Results:
    """The log only grows. `Matches.finish` and `Amendments.add` write it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def count(self) -> int:
        """Of all its entries."""
        return int(await self._database.call("XLEN", key("log")))

    async def after(self, position: str, most: int) -> list[tuple[str, Entry]]:
        """The next entries, each with its position."""
        entries = await self._database.call(
            "XRANGE", key("log"), f"({position}", "+", "COUNT", most
        )
        return [(id, _read_entry(fields["entry"])) for id, fields in entries]

    async def entries(self) -> AsyncIterator[Entry]:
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
        entries = await self._database.run("results", *wanted) if wanted else []
        return {result.match: result for result in map(_read_result, filter(None, entries))}
