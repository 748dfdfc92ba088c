"""Reading a running store at one moment, and filling an empty one."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from arena.errors import Refused
from arena.names import fold
from arena.store.access_backup import Access, read_access, restoring_access
from arena.store.arrivals import Arrival, read_arrival, restoring_arrivals
from arena.store.casual_backup import Casual, read_casual, reopening, restoring_casual
from arena.store.database import Command, Database, key
from arena.store.uploads import Upload, as_dict, read_upload, restoring_uploads
from arena.store.values import Bot, Caller, Fixture, FixtureTerms, League, Named, Season

RESTORING = "restoring"
"""In place of the format's number, so that nothing runs on a store that is half filled."""

_REFUSALS = {
    "filled": "this store holds an arena already: restore into a new data folder or an empty Redis",
    "running": "referees or workers are using this Redis: stop them, and restore again",
}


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
    casual: Casual = Casual()
    arrivals: list[Arrival] = msgspec.field(default_factory=list)
    missing: list[str] = msgspec.field(default_factory=list)
    """The hashes of the uploads whose files could not be saved."""


class Snapshot(NamedTuple):
    directory: Directory
    results: int
    """How long the log was. It only grows, and what it refers to never changes."""
    fixtures: dict[str, int]
    """How many each season had. A later one may rest on a result or a void that came later too."""


class Backups:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def snapshot(self) -> Snapshot:
        *reply, arrivals = await self._database.run("backup")
        bots, leagues, seasons, entrants, tokens, uploads, current, results, written = reply
        directory = Directory(
            [msgspec.json.decode(each, type=Bot) for each in bots],
            [msgspec.json.decode(each, type=League) for each in leagues],
            [msgspec.json.decode(each, type=Season) for each in seasons],
            {league: bots for league, *bots in entrants},
            {
                hashed: msgspec.json.decode(caller, type=Caller)
                for hashed, caller in as_dict(tokens).items()
            },
            list(map(read_upload, map(as_dict, uploads))),
            as_dict(current),
            await read_access(self._database),
            await read_casual(self._database),
            [read_arrival(*each) for each in arrivals],
        )
        return Snapshot(directory, results, dict(written))

    async def begin_restore(self, directory: Directory) -> None:
        """Fill an empty store, or one whose restore was cut short, with a directory."""
        if refusal := await self._database.run("restore", RESTORING):
            raise Refused(_REFUSALS[refusal])
        await self._clear()
        # A call whose script is not loaded is sent again, and would reach the log out of turn.
        await self._database.load("finish", "amend")
        commands = [
            *_registry("bots", directory.bots),
            *_registry("leagues", directory.leagues),
            *_registry("seasons", directory.seasons),
            *(("SADD", key("seasons", "open"), season.id) for season in directory.seasons),
            *_registry("owners", directory.access.owners),
            *restoring_access(directory.access, directory.bots, directory.tokens),
            *restoring_casual(directory.casual),
            *restoring_uploads(directory.uploads, directory.current),
            *restoring_arrivals(directory.arrivals),
        ]
        for league, bots in directory.entrants.items():
            commands += [("SADD", key("league", league, "entrants"), bot) for bot in bots]
        await self._database.together(commands)

    async def reopen(self, casual: Sequence[tuple[Fixture, FixtureTerms]]) -> None:
        """Have some casual matches wait for the results that are about to be restored."""
        await self._database.together([command for each in casual for command in reopening(*each)])

    async def end_restore(self) -> None:
        await self._database.call("DEL", key("format"))

    async def _clear(self) -> None:
        cursor = None
        while cursor != 0:
            cursor, found = await self._database.call(
                "SCAN", cursor or 0, "MATCH", key("*"), "COUNT", 10_000
            )
            if found := [name for name in found if name != key("format")]:
                await self._database.call("UNLINK", *found)


def _registry(kind: str, values: Sequence[Named]) -> list[Command]:
    return [
        ("SET", key(kind, "count"), max((int(value.id) for value in values), default=0)),
        *(("HSET", key(kind), value.id, msgspec.json.encode(value)) for value in values),
        *(("HSET", key(kind, "names"), fold(value.name), value.id) for value in values),
    ]
