"""Projections: the ladders, standings and counts that are derived from the results log."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple, TypeVar

import msgspec

from arena.games.rules import Rules
from arena.league import BotRatings
from arena.league.career import Career, EloChange
from arena.league.evidence import Evidence, PointsEvidence
from arena.store.database import Command, Database, key
from arena.store.fits import FIT_SECONDS, FitScope, read_sums, read_version
from arena.store.part import StorePart
from arena.store.results import START

T = TypeVar("T")
Pair = tuple[str, str]

LATEST = 12
"""How many of each league's matches are kept as its latest."""
_EDITION = "3"
"""Raise it when more is derived from the log than before: it is then folded and fitted again."""

_read_latest = msgspec.json.Decoder(dict[str, float]).decode
_read_ratings = msgspec.json.Decoder(BotRatings).decode
_read_career = msgspec.json.Decoder(Career).decode
_read_elo_changes = msgspec.json.Decoder(list[EloChange]).decode


@dataclass
class ProjectionChanges:
    """What some entries of the log change. Counters and evidence are added; the rest is set."""

    ladders: dict[str, dict[str, BotRatings]] = field(default_factory=dict)
    careers: dict[str, dict[str, Career]] = field(default_factory=dict)
    """Both by league, then by bot."""
    latest: dict[str, dict[str, float]] = field(default_factory=dict)
    """By league, as in `Projections.latest`."""
    elo_changes: dict[str, list[EloChange]] = field(default_factory=dict)
    """By match, in case it is voided."""
    evidence: defaultdict[FitScope, Evidence] = field(default_factory=lambda: defaultdict(Evidence))
    points: dict[FitScope, PointsEvidence] = field(default_factory=dict)
    """For the scopes that keep points."""
    scored_by: dict[str, Rules | None] = field(default_factory=dict)
    """By season, as in its `Field`. It is only read, to count the totals."""
    opponents: defaultdict[Pair, Counter[Pair]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    """By league and bot, then by opponent and outcome."""
    totals: defaultdict[str, Counter[Pair]] = field(default_factory=lambda: defaultdict(Counter))
    versus: defaultdict[str, Counter[Pair]] = field(default_factory=lambda: defaultdict(Counter))
    """Both by season."""
    matches: Counter[Pair] = field(default_factory=Counter)
    """By league, and by how they ended."""
    matches_with_points: Counter[Pair] = field(default_factory=Counter)
    """Those of them whose points are counted."""


class Checkpoint(NamedTuple):
    """A state of some projections, which never comes back once it has passed."""

    position: str
    """Of the last entry in them."""
    rebuilds: int
    """How many there have been. A rebuild passes the same positions again."""


class Projections(StorePart):
    """Ladders, standings and counts, as they are at one position of the log."""

    transient = ("rebuilds", "rebuilt:*", "tables:*")
    """They are folded from the log again."""

    def __init__(self, database: Database, name: str) -> None:
        super().__init__(database)
        self._name = name

    async def checkpoint(self) -> Checkpoint:
        keys = self._key("position"), key("rebuilds")
        position, rebuilds = await self._database.call("MGET", *keys)
        return Checkpoint(position or START, int(rebuilds or 0))

    async def advance(self, start: Checkpoint, end: str, changes: ProjectionChanges) -> bool:
        """Apply the entries after `start`, up to `end`. False if these are not at `start`."""
        values: dict[str, Mapping[str, object]] = {
            self._key("shifts"): changes.elo_changes,
            self._key("latest"): changes.latest,
            **{self._key("ladder", league): each for league, each in changes.ladders.items()},
            **{self._key("careers", league): each for league, each in changes.careers.items()},
        }
        counters = {
            self._key("matches"): changes.matches,
            self._key("with-points"): changes.matches_with_points,
            **{self._key("totals", season): each for season, each in changes.totals.items()},
            **{self._key("versus", season): each for season, each in changes.versus.items()},
            **{self._key("opponents", *whose): each for whose, each in changes.opponents.items()},
        }
        commands: list[Command] = []
        if start.position == START:
            commands.append(("SET", self._key("edition"), _EDITION))
        for scope, more in changes.evidence.items():
            if more.sums:
                values |= await self._evidence_with(scope.name, more)
                if scope in changes.points:
                    values |= await self._evidence_with(scope.name_of_points, changes.points[scope])
                due = await self._database.now() + FIT_SECONDS
                commands.append(("HSET", self._key("stamps"), scope.name, end))
                commands.append(("ZADD", self._key("due"), "NX", str(due), scope.name))
        commands += [
            ("HSET", name, id, msgspec.json.encode(value).decode())
            for name, each in values.items()
            for id, value in each.items()
        ]
        commands += [
            ("HINCRBY", name, " ".join(pair), str(amount))
            for name, counter in counters.items()
            for pair, amount in counter.items()
            if amount
        ]
        encoded = msgspec.json.encode(commands)
        return bool(await self._database.run("advance", self._name, *start, end, encoded))

    async def ladder(self, league: str, bots: Iterable[str] | None = None) -> dict[str, BotRatings]:
        """The running Elo of all bots, or of some."""
        return await self._fields(self._key("ladder", league), bots, _read_ratings)

    async def careers(self, league: str, bots: Iterable[str]) -> dict[str, Career]:
        return await self._fields(self._key("careers", league), bots, _read_career)

    async def latest(self, leagues: Iterable[str]) -> dict[str, dict[str, float]]:
        """By league, its last matches in which a card was dealt, newest first, and their ends."""
        return await self._fields(self._key("latest"), leagues, _read_latest)

    async def elo_changes(self, matches: Iterable[str]) -> dict[str, list[EloChange]]:
        return await self._fields(self._key("shifts"), matches, _read_elo_changes)

    async def opponents(self, league: str, bot: str) -> Counter[Pair]:
        """Its rated games, by opponent and by won, drawn or lost."""
        return await self._counter(self._key("opponents", league, bot))

    async def totals(self, season: str, only: Iterable[Pair] | None = None) -> Counter[Pair]:
        return await self._counter(self._key("totals", season), only)

    async def versus(self, season: str, groups: Sequence[Sequence[str]]) -> Counter[Pair]:
        """At least the head-to-head points within each of these groups of bots."""
        name = self._key("versus", season)
        if sum(len(group) ** 2 for group in groups) > await self._database.call("HLEN", name):
            return await self._counter(name)
        return await self._counter(name, ((a, b) for group in groups for a in group for b in group))

    async def between(
        self, season: str, some: Sequence[str], others: Sequence[str]
    ) -> Counter[Pair]:
        """The head-to-head points of each of some bots with each of the others, both ways."""
        pairs = {*product(some, others), *product(others, some)}
        return await self._counter(self._key("versus", season), pairs)

    async def matches(self) -> Counter[Pair]:
        return await self._counter(self._key("matches"))

    async def lacking_points(self) -> set[str]:
        """The leagues with a match whose points were not counted."""
        # In this order, so that a fold between the two readings cannot make one seem to lack any.
        matches = await self.matches()
        return {league for league, _ in matches - await self._counter(self._key("with-points"))}

    async def outdated(self) -> bool:
        """Whether they were begun by an earlier release, which folded less."""
        keys = self._key("position"), self._key("edition")
        position, edition = await self._database.call("MGET", *keys)
        return bool(position) and edition != _EDITION

    async def ask_for(self) -> None:
        """Ask that these projections be built."""
        await self._database.call("SET", self._key("wanted"), 1)

    async def wanted(self) -> bool:
        return bool(await self._database.call("EXISTS", self._key("wanted")))

    async def replace(self, other: "Projections", checkpoint: Checkpoint) -> None:
        """Take the others' place, if still wanted, at the checkpoint, and not behind them."""
        await self._database.run("swap", self._name, other._name, *checkpoint)

    def _key(self, *parts: str) -> str:
        return key(self._name, *parts)

    async def _evidence_with(self, name: str, more: Evidence) -> dict[str, Mapping[str, object]]:
        """The fields that this evidence changes, as they will be."""
        versions, sums = self._key("versions", name), self._key("sums", name)
        evidence = Evidence(
            await self._fields(versions, more.versions, read_version),
            await self._fields(sums, more.sums, read_sums),
        )
        evidence.update(more)
        return {versions: evidence.versions, sums: evidence.sums}

    async def _counter(self, name: str, only: Iterable[Pair] | None = None) -> Counter[Pair]:
        stored = await self._fields(name, None if only is None else map(" ".join, only), int)
        counter: Counter[Pair] = Counter()
        for pair, amount in stored.items():
            first, second = pair.split()
            counter[first, second] = amount
        return counter

    async def _fields(
        self, name: str, only: Iterable[str] | None, read: Callable[[str], T]
    ) -> dict[str, T]:
        if only is None:
            stored = dict(await self._database.call("HGETALL", name))
        else:
            wanted = list(only)
            stored = dict(zip(wanted, await self._database.fields(name, wanted), strict=True))
        return {field: read(value) for field, value in stored.items() if value}
