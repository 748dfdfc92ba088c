"""Casual matches, which belong to no season: ladder matches, challenges, and replays of either.

They are numbered as if by a season 0, so that they are leased, saved, settled and found by the same
scripts as any other. But they wait apart from the queue, and one that never begins is dropped.

Whatever makes one names the `count` that it saw, and so all that it read before is still true.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

import msgspec

from arena.store.database import Command, for_script, key
from arena.store.part import StorePart
from arena.store.queue import placement_row
from arena.store.seasons import fixture_row, read_fixture
from arena.store.values import NO_SEASON, Bot, Fixture, FixtureTerms, Lease, Placement, read_terms
from arena.units import DAY_SECONDS

LATEST = 100
"""How many of a league's casual matches are listed, and of each bot's in it."""
_SWITCH_SECONDS = 5
_LONGEST_REST_SECONDS = 300


class PairingHistory(msgspec.Struct, frozen=True, array_like=True):
    """What the ladder's pairing remembers of a bot in one league."""

    pairing: int = 0
    """The number of the last that it was in."""
    recent: tuple[tuple[str, ...], ...] = ()


class LadderAccounts(NamedTuple):
    """How some bots stand with one league's ladder, by id."""

    histories: dict[str, PairingHistory]
    spent: dict[str, int]
    """Today's games of its present version."""
    spent_in_all: dict[str, int]
    """And of all its versions."""
    misses: dict[str, int]
    """For how many ladder matches in a row each has not been ready."""
    rests: dict[str, float]
    """Until when each may be left to wait for a better choice of opponents."""


class Charge(msgspec.Struct, frozen=True):
    """What a ladder match has taken from its bots' budgets, and gives back if it is dropped."""

    day: str
    """The key of that day's budgets."""
    games: int
    budgets: dict[str, tuple[str, str]]
    """By bot."""


class PendingMatch(NamedTuple):
    """A casual match that has not ended."""

    fixture: Fixture
    made: float
    begun: bool
    playing: bool
    gave_way: bool = False
    """Whether it stopped for a season or a trial, and has not gone on since."""


class LadderMatch(NamedTuple):
    fixture: Fixture
    terms: FixtureTerms
    placement: Placement
    histories: Mapping[str, PairingHistory]
    """Of its entrants, from now on."""
    entrants: Sequence[Bot]


class CasualDump(msgspec.Struct, frozen=True):
    """For a backup, in which each match that has a result is written beside that."""

    count: int = 0
    """No id is given twice, even if its match never ended."""
    terms: dict[str, FixtureTerms] = {}
    at: float = 0.0
    spent: dict[str, int] = {}
    """Of the budgets of that moment's day."""


class CasualMatches(StorePart):
    transient = (
        *("casual:waiting", "casual:asked", "casual:ladder", "casual:wanted"),
        *("casual:forms:*", "casual:rests", "casual:challenged", "casual:misses"),
        *("casual:day:*", "casual:latest:*"),
    )
    """Unfinished matches are lost, with their places in the lists, and so are past days' budgets.
    What the pairing remembers starts again, as do the misses of bots that reconnect."""

    async def count(self) -> int:
        """The highest number that has been given."""
        return int(await self._database.call("GET", key("casual", "count")) or 0)

    async def accounts(self, league: str, entrants: Sequence[Bot], now: float) -> LadderAccounts:
        bots = [bot.id for bot in entrants]
        budgets = [budget for bot in entrants for budget in _budgets(league, bot)]
        histories, spent, misses, ended, took = await self._database.together(
            [
                ("HMGET", key("casual", "forms", league), *bots),
                ("HMGET", _day_key(now), *budgets),
                ("HMGET", key("casual", "misses"), *bots),
                ("HMGET", key("casual", "rests"), *bots),
                ("HMGET", key("casual", "rests"), *(f"{bot} took" for bot in bots)),
            ]
        )
        return LadderAccounts(
            {bot: _read_history(each or "[]") for bot, each in zip(bots, histories, strict=True)},
            {bot: int(each or 0) for bot, each in zip(bots, spent[::2], strict=True)},
            {bot: int(each or 0) for bot, each in zip(bots, spent[1::2], strict=True)},
            {bot: int(each or 0) for bot, each in zip(bots, misses, strict=True)},
            dict(zip(bots, map(_rest_ends, ended, took), strict=True)),
        )

    async def forgive(self, bot: str) -> None:
        """Forget the matches that it has missed."""
        await self._database.call("HDEL", key("casual", "misses"), bot)

    async def start(self, matches: Sequence[LadderMatch], count: int, now: float) -> int:
        """Make and place each in one step, or else leave no trace of it. Returns how many."""
        rows = [(*placement_row(each.placement), _start_match(each, now)) for each in matches]
        return int(await self._database.run("place", msgspec.json.encode(rows), count))

    async def ask_for(
        self, fixture: Fixture, terms: FixtureTerms, now: float, *, challenger: str = ""
    ) -> bool:
        """Have a match wait for its bots. False if its number is no longer the next."""
        commands = [
            *_store_match(fixture, terms),
            ("HSET", key("match", fixture.match), "made", now),
            ("SADD", key("casual", "asked"), fixture.match),
            *(_spend([challenger], 1, now) if challenger else ()),
        ]
        row, encoded = fixture_row(fixture), msgspec.json.encode(for_script(commands))
        return bool(await self._database.run("ask_for", fixture.number, row, encoded))

    async def challenges_today(self, bot: str, now: float) -> int:
        return int(await self._database.call("HGET", _day_key(now), bot) or 0)

    async def waiting(self) -> list[PendingMatch]:
        """Oldest first: those that were interrupted, and those that somebody has asked for."""
        return await self._pending("waiting")

    async def asked_for(self) -> list[PendingMatch]:
        """Oldest first: the challenges and replays that wait or are being played."""
        return await self._pending("asked")

    async def ladder_parties(self) -> list[tuple[str, ...]]:
        """The bots of each ladder match that is being played."""
        return [each.fixture.bots for each in await self._pending("ladder") if each.playing]

    async def ask_for_way(self, bots: Collection[str], slots: int) -> None:
        """Ask ladder matches to free a table of each of these bots, and so many slots.

        The first that save a deal do so. This request takes the place of the last.
        """
        await self._database.run("ask_for_way", slots, *bots)

    async def give_way(self, lease: Lease) -> bool:
        """Whether a match that has just saved a deal is to be released, after `ask_for_way`."""
        return bool(await self._database.run("give_way", *lease))

    async def last_challenged(self) -> set[str]:
        """The bots whose last casual match was not the ladder's."""
        return set(await self._database.call("SMEMBERS", key("casual", "challenged")))

    async def drop(self, lease: Lease, reason: str, missing: Sequence[str] = ()) -> None:
        """End a match that has not begun, with no result.

        Its games go back to the budgets of all but the `missing` bots, which were not ready:
        otherwise one that is never ready would be given matches without end.
        """
        await self._database.run("drop", *lease, reason, *missing)

    async def dropped(self, fixtures: Sequence[Fixture]) -> dict[str, tuple[str, list[str]]]:
        """Why, and which bots were missing, by match, for those that have been dropped."""
        matches = [fixture.match for fixture in fixtures if not fixture.season]
        rows = await self._database.run("dropped", *matches) if matches else []
        return {match: (reason, missing.split()) for match, reason, missing in rows}

    async def latest(self, league: str, bot: str = "") -> list[int]:
        """Their numbers, newest first."""
        numbers = await self._database.call("LRANGE", _latest_key(league, bot), 0, -1)
        return list(map(int, numbers))

    async def note_switched_off(self) -> None:
        """For some seconds, so that it is true only while some worker says so."""
        await self._database.run("no_ladder")

    async def switched_off(self, now: float) -> bool:
        noted = await self._database.call("HGET", key("awake"), "no ladder")
        return now - float(noted or 0) < _SWITCH_SECONDS

    async def dump(self) -> CasualDump:
        now = await self._database.now()
        terms = await self._database.call("HGETALL", key("casual", "terms"))
        spent = await self._database.call("HGETALL", _day_key(now))
        return CasualDump(
            await self.count(),
            {id: read_terms(each) for id, each in terms.items()},
            now,
            {budget: int(amount) for budget, amount in spent.items()},
        )

    def restore(self, dump: CasualDump) -> Iterator[Command]:
        if dump.count:
            yield "SET", key("casual", "count"), dump.count
        for budget, amount in dump.spent.items():
            yield "HSET", _day_key(dump.at), budget, amount
        yield "EXPIRE", _day_key(dump.at), DAY_SECONDS

    async def reopen(self, matches: Iterable[tuple[Fixture, FixtureTerms]]) -> None:
        """Have them wait again, for the results that are about to be restored."""
        commands: list[Command] = []
        for fixture, terms in matches:
            commands += _store_match(fixture, terms)
            commands.append(("SADD", key("casual", "waiting"), fixture.match))
        await self._database.together(commands)

    async def _pending(self, among: str) -> list[PendingMatch]:
        pending = (
            PendingMatch(read_fixture(match, row), float(made), *map(bool, flags))
            for match, row, made, *flags in await self._database.run("pending", among)
        )
        return sorted(pending, key=lambda each: each.fixture.number)


def terms_id(terms: FixtureTerms) -> str:
    """Matches on the same terms share one copy of them."""
    return sha256(msgspec.json.encode(terms)).hexdigest()[:12]


def _day_key(now: float) -> str:
    return key("casual", "day", str(int(now // DAY_SECONDS)))


def _store_match(fixture: Fixture, terms: FixtureTerms) -> list[Command]:
    """What is kept of a match for good, and its place in the lists of the latest."""
    commands: list[Command] = [
        ("HSETNX", key("casual", "terms"), fixture.terms, msgspec.json.encode(terms)),
        ("HSET", key("season", NO_SEASON, "fixtures"), fixture.number, fixture_row(fixture)),
    ]
    if fixture.replays:
        commands.append(
            ("HSET", key("season", NO_SEASON, "replays"), fixture.replays, fixture.match)
        )
    for bot in ("", *fixture.bots):
        latest = _latest_key(terms.league, bot)
        commands += [("LPUSH", latest, fixture.number), ("LTRIM", latest, 0, LATEST - 1)]
    return commands


def _start_match(match: LadderMatch, now: float) -> list[list[str]]:
    """The commands that make a ladder match, and charge it to its bots' budgets."""
    fixture, terms = match.fixture, match.terms
    budgets = {bot.id: _budgets(terms.league, bot) for bot in match.entrants}
    charge = msgspec.json.encode(Charge(_day_key(now), terms.games, budgets))
    histories = key("casual", "forms", terms.league)
    return for_script(
        [
            *_store_match(fixture, terms),
            ("SET", key("casual", "count"), fixture.number),
            ("SADD", key("casual", "ladder"), fixture.match),
            ("HSET", key("match", fixture.match), "made", now, "charge", charge),
            *_spend([each for own in budgets.values() for each in own], terms.games, now),
            *(
                ("HSET", histories, bot, msgspec.json.encode(each))
                for bot, each in match.histories.items()
            ),
        ]
    )


def _budgets(league: str, bot: Bot) -> tuple[str, str]:
    """That of its present version, and that of all its versions."""
    return f"{league} {bot.id} {bot.version}", f"{league} {bot.id}"


def _spend(budgets: Sequence[str], amount: int, now: float) -> list[Command]:
    day = _day_key(now)
    return [*(("HINCRBY", day, each, amount) for each in budgets), ("EXPIRE", day, DAY_SECONDS)]


def _rest_ends(ended: str | None, took: str | None) -> float:
    """After a ladder match, a bot may be left to wait for as long as that took."""
    return float(ended or 0) + min(float(took or 0), _LONGEST_REST_SECONDS)


def _latest_key(league: str, bot: str) -> str:
    return key("casual", "latest", league, bot or "all")


_read_history = msgspec.json.Decoder(PairingHistory).decode
