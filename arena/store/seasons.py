"""Seasons and their fixtures."""

import re
from collections.abc import Sequence

import msgspec

from arena.errors import NotFound, quoted
from arena.store.database import Database, key
from arena.store.registry import Registry
from arena.store.values import Fixture, FixtureTerms, Season, party_of

MOST_FIXTURES = 2**24 - 1
"""In one season, whatever limit is set: the queue orders fixtures by a number with no more room."""

_MATCH_ID = re.compile(r"([1-9][0-9]{0,8})-([1-9][0-9]{0,8})")


class Seasons(Registry[Season]):
    kind = "season"
    value_type = Season

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._known: dict[str, Season] = {}

    async def add(self, season: Season) -> None:
        await self._add(season, ("SADD", key("seasons", "open"), season.id))

    async def get(self, id: str) -> Season:
        # Every match asks for its season, and a season never changes.
        if id not in self._known:
            self._known[id] = await super().get(id)
        return self._known[id]

    async def terms_of(self, fixture: Fixture) -> FixtureTerms:
        s = await self.get(fixture.season)
        return FixtureTerms(
            s.league, s.rules, s.conditions, s.games, s.mirrored, s.seating, s.house, s.id, s.name
        )

    async def open(self) -> list[Season]:
        """Those that may still owe a match, oldest first."""
        ids = await self._database.call("SMEMBERS", key("seasons", "open"))
        self._known = {id: season for id, season in self._known.items() if id in ids}
        return [await self.get(id) for id in sorted(ids, key=int)]

    async def close(self, season: Season) -> None:
        await self._database.call("SREM", key("seasons", "open"), season.id)

    async def written(self, season: Season) -> int:
        """How many of its fixtures have been written."""
        return int(await self._database.call("HLEN", key("season", season.id, "fixtures")))

    async def write(self, fixtures: Sequence[Fixture]) -> bool:
        """Write and queue the next fixtures of a season. False if they are not the next."""
        rows = [
            (each.match, " ".join((str(each.round), *each.bots)), " ".join(party_of(each.bots)))
            for each in fixtures
        ]
        season, written = fixtures[0].season, fixtures[0].number - 1
        return bool(
            await self._database.run("schedule", season, written, msgspec.json.encode(rows))
        )

    async def owing(self, season: Season) -> set[str]:
        """The bots that have a fixture of this season still to settle."""
        return set(await self._database.call("HKEYS", key("season", season.id, "owed")))

    async def fixtures(self, season: str, numbers: Sequence[int]) -> list[Fixture]:
        """Those of these numbers that have been written."""
        if not numbers:
            return []
        rows = await self._database.call("HMGET", key("season", season, "fixtures"), *numbers)
        return [
            read_fixture(f"{season}-{number}", row)
            for number, row in zip(numbers, rows, strict=True)
            if row
        ]

    async def fixture(self, match: str) -> Fixture:
        if not (id := _MATCH_ID.fullmatch(match)):
            raise NotFound(f"there is no match {quoted(match)}; an id looks like 1-17")
        if not (found := await self.fixtures(id[1], [int(id[2])])):
            raise NotFound(f"there is no match {quoted(match)}")
        return found[0]


def read_fixture(match: str, row: str) -> Fixture:
    season, number = match.split("-")
    round, *bots = row.split()
    return Fixture(season, int(number), int(round), tuple(bots))
