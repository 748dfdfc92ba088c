"""The results log, and the tables that are derived from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from arena.league import BotRatings, Result
from arena.store.database import Command, Database, key
from arena.store.values import Fixture

Pair = tuple[str, str]

_START = "0-0"
_read_result = msgspec.json.Decoder(Result).decode
_read_ratings = msgspec.json.Decoder(BotRatings).decode


class Results:
    """The log only grows. `Matches.finish` writes it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def count(self) -> int:
        return int(await self._database.call("XLEN", key("log")))

    async def after(self, position: str, most: int) -> list[tuple[str, Result]]:
        """The next results, each with its position."""
        entries = await self._database.call(
            "XRANGE", key("log"), f"({position}", "+", "COUNT", most
        )
        return [(id, _read_result(fields["entry"])) for id, fields in entries]

    async def of(self, fixtures: Sequence[Fixture]) -> list[Result | None]:
        entries = await self._database.run("results", *(fixture.match for fixture in fixtures))
        return [_read_result(entry) if entry else None for entry in entries]


@dataclass
class Changes:
    """What some results change. Ladders are by league; totals and head-to-head are by season."""

    ladders: dict[str, dict[str, BotRatings]] = field(default_factory=dict)
    totals: defaultdict[str, Counter[Pair]] = field(default_factory=lambda: defaultdict(Counter))
    versus: defaultdict[str, Counter[Pair]] = field(default_factory=lambda: defaultdict(Counter))
    matches: Counter[Pair] = field(default_factory=Counter)
    """By league, and by how they ended."""


class Checkpoint(NamedTuple):
    """A state of some tables, which never comes back once it has passed."""

    position: str
    """Of the last result in them."""
    rebuilds: int
    """How many there have been. A rebuild passes the same positions again."""


class Tables:
    """Ladders, standings and counts, as they are at one position of the log."""

    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        self._name = name

    async def checkpoint(self) -> Checkpoint:
        keys = key(self._name, "position"), key("rebuilds")
        position, rebuilds = await self._database.call("MGET", *keys)
        return Checkpoint(position or _START, int(rebuilds or 0))

    async def advance(self, start: Checkpoint, end: str, changes: Changes) -> bool:
        """Apply the results after `start`, up to `end`. False if the tables are not at `start`."""
        commands: list[Command] = [
            ("HSET", key(self._name, "ladder", league), bot, msgspec.json.encode(ratings).decode())
            for league, ladder in changes.ladders.items()
            for bot, ratings in ladder.items()
        ]
        counters = {
            key(self._name, "matches"): changes.matches,
            **{key(self._name, "totals", season): each for season, each in changes.totals.items()},
            **{key(self._name, "versus", season): each for season, each in changes.versus.items()},
        }
        commands += [
            ("HINCRBY", name, " ".join(pair), str(amount))
            for name, counter in counters.items()
            for pair, amount in counter.items()
            if amount
        ]
        encoded = msgspec.json.encode(commands)
        return bool(await self._database.run("advance", self._name, *start, end, encoded))

    async def ladder(self, league: str, bots: Iterable[str] | None = None) -> dict[str, BotRatings]:
        """The whole ladder, or the entries of some bots."""
        stored = await self._fields(key(self._name, "ladder", league), bots)
        return {bot: _read_ratings(ratings) for bot, ratings in stored.items()}

    async def totals(self, season: str, only: Iterable[Pair] | None = None) -> Counter[Pair]:
        return await self._counter(key(self._name, "totals", season), only)

    async def versus(self, season: str, groups: Sequence[Sequence[str]]) -> Counter[Pair]:
        """At least the head-to-head points within each of these groups of bots."""
        name = key(self._name, "versus", season)
        if sum(len(group) ** 2 for group in groups) > await self._database.call("HLEN", name):
            return await self._counter(name)
        return await self._counter(name, ((a, b) for group in groups for a in group for b in group))

    async def matches(self) -> Counter[Pair]:
        return await self._counter(key(self._name, "matches"))

    async def ask_for(self) -> None:
        """Ask that these tables be built."""
        await self._database.call("SET", key(self._name, "wanted"), 1)

    async def wanted(self) -> bool:
        return bool(await self._database.call("EXISTS", key(self._name, "wanted")))

    async def replace(self, other: "Tables", checkpoint: Checkpoint) -> None:
        """Take the others' place, if still wanted, at the checkpoint, and not behind them."""
        await self._database.run("swap", self._name, other._name, *checkpoint)

    async def _counter(self, name: str, only: Iterable[Pair] | None = None) -> Counter[Pair]:
        stored = await self._fields(name, None if only is None else map(" ".join, only))
        counter: Counter[Pair] = Counter()
        for pair, amount in stored.items():
            first, second = pair.split()
            counter[first, second] = int(amount)
        return counter

    async def _fields(self, name: str, only: Iterable[str] | None) -> dict[str, str]:
        if only is None:
            return dict(await self._database.call("HGETALL", name))
        wanted = list(only)
        values = await self._database.call("HMGET", name, *wanted) if wanted else []
        return {field: value for field, value in zip(wanted, values, strict=True) if value}
