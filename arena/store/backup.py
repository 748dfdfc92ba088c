"""Reading a running store at one moment, and filling an empty one."""

from itertools import islice
from typing import Any, NamedTuple

import msgspec

from arena.errors import Refused
from arena.limits import limits
from arena.store.actions import Action, Actions
from arena.store.arrivals import Arrival, Arrivals
from arena.store.bots import Bots, Leagues
from arena.store.casual import CasualDump, CasualMatches
from arena.store.database import key
from arena.store.owners import Owner, Owners, Registration
from arena.store.part import Dump, Part
from arena.store.results import Results
from arena.store.roster import Person, Roster
from arena.store.seasons import Seasons
from arena.store.tokens import Tokens
from arena.store.uploads import Upload, Uploads
from arena.store.values import Bot, Caller, League, Season

RESTORING = "restoring"
"""In place of the format's number, so that nothing runs on a store that is half filled."""

_REFUSALS = {
    "filled": "this store holds an arena already: restore into a new data folder or an empty Redis",
    "running": "referees or workers are using this Redis: stop them, and restore again",
}


class Access(msgspec.Struct, frozen=True):
    owners: tuple[Owner, ...] = ()
    registration: Registration = Registration()
    revoked: frozenset[str] = frozenset()
    actions: tuple[Action, ...] = ()
    people: tuple[Person, ...] = ()


class Directory(msgspec.Struct, frozen=True):
    """All that is stored and cannot be derived, but for fixtures, results, records and logs."""

    bots: list[Bot]
    leagues: list[League]
    seasons: list[Season]
    entrants: dict[str, list[str]]
    """The bots of each league."""
    tokens: dict[str, Caller]
    """By their hashes."""
    uploads: list[Upload] = msgspec.field(default_factory=list)
    """In the order of their submission."""
    current: dict[str, str] = msgspec.field(default_factory=dict)
    """The hash by which each uploaded bot plays."""
    access: Access = Access()
    casual: CasualDump = CasualDump()
    arrivals: list[Arrival] = msgspec.field(default_factory=list)
    missing: list[str] = msgspec.field(default_factory=list)
    """The hashes of the uploads whose files could not be saved."""


class Snapshot(NamedTuple):
    directory: Directory
    results: int
    """How long the log was. It only grows, and what it refers to never changes."""
    fixtures: dict[str, int]
    """How many each season had. A later one may rest on a result or a void that came later too."""


class Backups(Part):
    async def snapshot(self) -> Snapshot:
        database = self._database
        (
            bots,
            leagues,
            seasons,
            entrants,
            (tokens, revoked),
            uploads,
            arrivals,
            results,
            written,
        ) = await self._at_one_moment(
            Bots(database).dump(),
            Leagues(database).dump(),
            Seasons(database).dump(),
            Leagues(database).dump_entrants(),
            Tokens(database).dump(),
            Uploads(database).dump(),
            Arrivals(database).dump(),
            Results(database).dump_count(),
            Seasons(database).dump_written(),
        )
        # The rest is read later, and so has every owner and all the terms that those refer to.
        access = Access(
            tuple(await Owners(database).all()),
            await Owners(database).registration(),
            revoked,
            tuple(await Actions(database).before(None, limits().actions)),
            tuple(await Roster(database).all()),
        )
        versions, current = uploads
        casual = await CasualMatches(database).dump()
        directory = Directory(
            bots, leagues, seasons, entrants, tokens, versions, current, access, casual, arrivals
        )
        return Snapshot(directory, results, written)

    async def begin_restore(self, directory: Directory) -> None:
        """Fill an empty store, or one whose restore was cut short, with a directory."""
        if refusal := await self._database.run("restore", RESTORING):
            raise Refused(_REFUSALS[refusal])
        await self._clear()
        # A call whose script is not loaded is sent again, and would reach the log out of turn.
        await self._database.load("finish", "amend")
        database, access = self._database, directory.access
        # Those whom an import added while the backup was being read have no bot in it.
        owners = {bot.owner for bot in directory.bots}
        await database.together(
            [
                *Bots(database).restore(directory.bots),
                *Leagues(database).restore(directory.leagues),
                *Leagues(database).restore_entrants(directory.entrants),
                *Seasons(database).restore(directory.seasons),
                *Owners(database).restore(access.owners),
                *Owners(database).restore_registration(access.registration),
                *Roster(database).restore(each for each in access.people if each.owner in owners),
                *Tokens(database).restore(directory.tokens, access.revoked),
                *Actions(database).restore(access.actions),
                *CasualMatches(database).restore(directory.casual),
                *Uploads(database).restore(directory.uploads, directory.current),
                *Arrivals(database).restore(directory.arrivals),
            ]
        )

    async def end_restore(self) -> None:
        await self._database.call("DEL", key("format"))

    async def _at_one_moment(self, *dumps: Dump) -> list[Any]:
        replies = iter(await self._database.query(each for dump in dumps for each in dump.queries))
        return [dump.decode(*islice(replies, len(dump.queries))) for dump in dumps]

    async def _clear(self) -> None:
        cursor = None
        while cursor != 0:
            cursor, found = await self._database.call(
                "SCAN", cursor or 0, "MATCH", key("*"), "COUNT", 10_000
            )
            if found := [name for name in found if name != key("format")]:
                await self._database.call("UNLINK", *found)
