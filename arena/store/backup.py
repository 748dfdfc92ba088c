"""Reading a running store at one moment, and filling an empty one."""

from typing import NamedTuple

import msgspec

from arena.limits import limits
from arena.store.actions import Action
from arena.store.arrivals import Arrival
from arena.store.casual import CasualDump
from arena.store.courses import DEFAULT, Assignment, Course
from arena.store.owners import Owner, Registration
from arena.store.roster import Person
from arena.store.site import SiteDetails
from arena.store.store import Store
from arena.store.tokens import TokenNote
from arena.store.upload_values import Upload
from arena.store.values import Bot, Caller, League, Season


class Access(msgspec.Struct, frozen=True):
    owners: tuple[Owner, ...] = ()
    registration: Registration = Registration()
    revoked: frozenset[str] = frozenset()
    actions: tuple[Action, ...] = ()
    people: tuple[Person, ...] = ()
    courses: tuple[Course, ...] = ()
    barred: frozenset[str] = frozenset()
    token_notes: dict[str, TokenNote] = {}
    site: SiteDetails = SiteDetails()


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
    assignments: list[Assignment] = msgspec.field(default_factory=list)


class Snapshot(NamedTuple):
    directory: Directory
    results: int
    """How long the log was. It only grows, and what it refers to never changes."""
    fixtures: dict[str, int]
    """How many each season had. A later one may rest on a result or a void that came later too."""


async def take_snapshot(store: Store) -> Snapshot:
    dumped = await store.at_one_moment(
        bots=store.bots.dump(),
        leagues=store.leagues.dump(),
        seasons=store.seasons.dump(),
        assignments=store.assignments.dump(),
        entrants=store.leagues.dump_entrants(),
        tokens=store.tokens.dump(),
        uploads=store.uploads.dump(),
        current=store.uploads.dump_current(),
        arrivals=store.arrivals.dump(),
        results=store.results.dump_count(),
        fixtures=store.seasons.dump_written(),
    )
    results, fixtures = dumped.pop("results"), dumped.pop("fixtures")
    # The rest is read later, and so has every owner and all the terms that those refer to.
    access = Access(
        tuple(await store.owners.all()),
        await store.owners.registration(),
        await store.tokens.revoked(),
        tuple(await store.actions.before(None, limits().actions)),
        tuple(await store.roster.all()),
        tuple(await store.courses.all()),
        await store.tokens.barred(),
        await store.tokens.notes(),
        await store.site.details(),
    )
    directory = Directory(**dumped, access=access, casual=await store.casual.dump())
    return Snapshot(directory, results, fixtures)


async def restore_directory(store: Store, directory: Directory) -> None:
    """The store is then of no use until `Store.end_restore`."""
    access = directory.access
    # Those whom an import added while the backup was being read have no bot in it.
    owners = {bot.owner for bot in directory.bots}
    await store.begin_restore(
        *store.bots.restore(directory.bots),
        *store.leagues.restore(directory.leagues),
        *store.leagues.restore_entrants(directory.entrants),
        *store.seasons.restore(directory.seasons),
        *store.owners.restore(access.owners),
        *store.owners.restore_registration(access.registration),
        *store.roster.restore(each for each in access.people if each.owner in owners),
        *store.courses.restore(access.courses or [DEFAULT]),
        *store.assignments.restore(directory.assignments),
        *store.tokens.restore(directory.tokens, access.revoked, access.barred, access.token_notes),
        *store.site.restore(access.site),
        *store.actions.restore(access.actions),
        *store.casual.restore(directory.casual),
        *store.uploads.restore(directory.uploads, directory.current),
        *store.arrivals.restore(directory.arrivals),
    )
