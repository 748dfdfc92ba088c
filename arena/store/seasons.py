"""Seasons and their fixtures."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import NamedTuple

import msgspec

from arena.errors import NotFound, quoted
from arena.league import Void
from arena.match import settings_of
from arena.store.database import Command, Database, key
from arena.store.part import Dump, Transaction
from arena.store.registry import Registry
from arena.store.values import NO_SEASON, Fixture, FixtureTerms, Season, read_terms, season_of

_MATCH_ID = re.compile(r"(0|[1-9][0-9]{0,8})-([1-9][0-9]{0,13})")
_PARKED_AT_ONCE = 2_000
_READ_AT_ONCE = 1_000


class FixtureCounts(NamedTuple):
    """How far a season's fixtures have come. None of the numbers ever falls."""

    written: int
    settled: int
    voids: int
    replays: int
    """Each is one of those written, and has a void for its original."""
    open: bool
    parked: bool = False
    """Whether a halt has taken any out of the queue, or may have."""


class Seasons(Registry[Season]):
    kind = "season"
    value_type = Season
    transient = ("seasons:later", "seasons:parked", "season:*:parked", "season:*:drawn")
    """Their loss only makes a worker look again."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._terms: dict[str, FixtureTerms] = {}
        self._frozen: dict[str, dict[str, str]] = {"": {}}

    async def add(self, season: Season) -> None:
        await self._add(season, ("SADD", key("seasons", "open"), season.id))

    async def terms_of(self, fixture: Fixture) -> FixtureTerms:
        # Every match asks, and terms never change.
        if (name := fixture.season or f"@{fixture.terms}") not in self._terms:
            self._terms[name] = await self._read_terms(fixture)
        return self._terms[name]

    async def frozen_uploads(self, match: str) -> dict[str, str]:
        """The upload to which its season's deadline has tied each bot, if it has."""
        # They are fixed before the season has a match.
        if (season := season_of(match)) not in self._frozen:
            entries = (await self.get(season)).entries
            self._frozen[season] = {bot: each.hash for bot, each in entries.items() if each.hash}
        return self._frozen[season]

    async def open(self) -> list[Season]:
        """Those that may still owe a match, oldest first. A void opens a season again."""
        ids = await self._database.call("SMEMBERS", key("seasons", "open"))
        return await self.get_many(sorted(ids, key=int))

    async def of_league(self, league: str) -> tuple[list[Season], set[str]]:
        """Oldest first, and the ids of those that are open."""
        stored, open = await self._database.read(
            ("HVALS", self._values), ("SMEMBERS", key("seasons", "open"))
        )
        seasons = [season for season in map(self._decode, stored) if season.league == league]
        return sorted(seasons, key=lambda season: int(season.id)), set(open)

    async def due(self) -> list[Season]:
        """Like `open`, but without those that have been put off."""
        stored = await self._database.run("due")
        return sorted(map(self._decode, stored), key=lambda season: int(season.id))

    async def put_off(self, season: Season, until: float) -> None:
        """It is not `due` before that time, unless it is changed, or has been since it was read."""
        change = Transaction(self._database)
        if self._decode(await change.read("HGET", self._values, season.id)) == season:
            change.writes.append(("ZADD", key("seasons", "later"), until, season.id))
            await change.commit()

    async def close(self, season: Season, counts: FixtureCounts) -> None:
        """Unless a fixture has been written or voided since it was counted."""
        change = Transaction(self._database)
        change.expect(counts.written, "HLEN", key("season", season.id, "fixtures"))
        change.expect(counts.voids or None, "GET", key("season", season.id, "voids"))
        change.writes.append(("SREM", key("seasons", "open"), season.id))
        await change.commit()

    async def counts(self, season: Season) -> FixtureCounts:
        written, settled, voids, replays, open, *parked = await self._database.read(
            ("HLEN", key("season", season.id, "fixtures")),
            ("HLEN", key("season", season.id, "results")),
            ("GET", key("season", season.id, "voids")),
            ("HLEN", key("season", season.id, "replays")),
            ("SISMEMBER", key("seasons", "open"), season.id),
            ("HEXISTS", key("seasons", "parked"), season.id),
            ("EXISTS", key("season", season.id, "parked")),
        )
        return FixtureCounts(written, settled, int(voids or 0), replays, bool(open), any(parked))

    async def written(self, season: Season) -> int:
        """How many of its fixtures have been written."""
        return (await self.counts(season)).written

    async def write(self, fixtures: Sequence[Fixture]) -> bool:
        """Write and queue the next fixtures of a season. False if they are not the next."""
        rows = msgspec.json.encode([fixture_row(fixture) for fixture in fixtures])
        season, written = fixtures[0].season, fixtures[0].number - 1
        return bool(await self._database.run("schedule", season, written, rows))

    async def replay(self, fixture: Fixture, void: Void) -> str:
        """Void a settled fixture, unless it is void, and write another in its place, only once.

        Returns the new match. The season's opening fixtures must all have been written.
        """
        row = fixture_row(fixture._replace(replays=fixture.match))
        return str(await self._database.run("replay", void.match, msgspec.json.encode(void), row))

    async def replays(self, season: str) -> dict[str, str]:
        """The match that takes the place of each that is replayed."""
        name = key("season", season or NO_SEASON, "replays")
        return dict(await self._database.call("HGETALL", name))

    async def park(self, season: Season) -> bool:
        """Take some of its fixtures out of the queue if it is halted, or else put some back.

        Returns whether more remain.
        """
        return bool(await self._database.run("park", season.id, _PARKED_AT_ONCE))

    async def drawn_at(self, season: Season) -> str:
        """What `note_drawn` was last told."""
        return await self._database.call("GET", key("season", season.id, "drawn")) or ""

    async def note_drawn(self, season: Season, moment: str) -> None:
        """Note that at this moment of the season its format had no fixture to add."""
        await self._database.call("SET", key("season", season.id, "drawn"), moment)

    async def owing(self, seasons: Sequence[Season]) -> list[set[str]]:
        """For each, the bots that have a fixture of it still to settle."""
        reads = [("HKEYS", key("season", season.id, "owed")) for season in seasons]
        return list(map(set, await self._database.read(*reads))) if reads else []

    async def fixtures(self, season: str, numbers: Sequence[int]) -> list[Fixture]:
        """Those of these numbers that have been written."""
        season = season or NO_SEASON
        rows = await self._database.fields(key("season", season, "fixtures"), numbers)
        return [
            read_fixture(f"{season}-{number}", row)
            for number, row in zip(numbers, rows, strict=True)
            if row
        ]

    async def pages(self, season: str, numbers: range) -> AsyncIterator[list[Fixture]]:
        """Like `fixtures`, for more than should be read at once."""
        for first in range(0, len(numbers), _READ_AT_ONCE):
            yield await self.fixtures(season, numbers[first : first + _READ_AT_ONCE])

    async def fixture(self, match: str) -> Fixture:
        if not (id := _MATCH_ID.fullmatch(match)):
            raise NotFound(f"there is no match {quoted(match)}; an id looks like 1-17")
        if not (found := await self.fixtures(id[1], [int(id[2])])):
            raise NotFound(f"there is no match {quoted(match)}")
        return found[0]

    def dump_written(self) -> Dump:
        """How many fixtures each has."""
        return Dump([[("HKEYS", self._values), ("HLEN", key("season", "%s", "fixtures"))]], dict)

    def restore(self, values: Sequence[Season]) -> Iterator[Command]:
        yield from super().restore(values)
        yield from (("SADD", key("seasons", "open"), season.id) for season in values)

    def _on_update(self, value: Season) -> list[Command]:
        """One that was put off may now be due."""
        return [self._write(value), ("ZREM", key("seasons", "later"), value.id)]

    async def _read_terms(self, fixture: Fixture) -> FixtureTerms:
        if not fixture.season:
            stored = await self._database.call("HGET", key("casual", "terms"), fixture.terms)
            return read_terms(stored)
        season = await self.get(fixture.season)
        return FixtureTerms(
            season.league, season.games, season.house, season.id, season.name, **settings_of(season)
        )


def read_fixture(match: str, row: str) -> Fixture:
    number = int(match.partition("-")[2])
    head, *bots = row.split()
    head, _, terms = head.partition("@")
    round, _, replays = head.partition("/")
    return Fixture(season_of(match), number, int(round), tuple(bots), replays, terms)


def fixture_row(fixture: Fixture) -> str:
    head = f"{fixture.round}/{fixture.replays}" if fixture.replays else str(fixture.round)
    return " ".join((f"{head}@{fixture.terms}" if fixture.terms else head, *fixture.bots))
