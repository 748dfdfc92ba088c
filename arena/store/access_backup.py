"""Owners, people, registration and the organiser's actions, as a backup holds them."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from arena.limits import limits
from arena.store.actions import Action, Actions
from arena.store.database import Command, Database, key
from arena.store.owners import Owner, Owners, Registration
from arena.store.roster import Person, Roster, restoring_people
from arena.store.tokens import add_hash
from arena.store.values import Bot, Caller


class Access(msgspec.Struct, frozen=True):
    owners: tuple[Owner, ...] = ()
    registration: Registration = Registration()
    revoked: frozenset[str] = frozenset()
    actions: tuple[Action, ...] = ()
    people: tuple[Person, ...] = ()


async def read_access(database: Database) -> Access:
    """Read it after the bots and tokens, so that it has every owner whom they name."""
    owners = Owners(database)
    return Access(
        tuple(await owners.all()),
        await owners.registration(),
        frozenset(await database.call("SMEMBERS", key("tokens", "revoked"))),
        tuple(await Actions(database).before(None, limits().actions)),
        tuple(await Roster(database).all()),
    )


def restoring_access(
    access: Access, bots: Sequence[Bot], tokens: Mapping[str, Caller]
) -> Iterator[Command]:
    """All but the owners themselves, who are a registry like any other."""
    for field, value in msgspec.structs.asdict(access.registration).items():
        yield "HSET", key("registration"), field, value
    # Those whom an import added while the backup was being read have no bot in it.
    owners = {bot.owner for bot in bots}
    yield from restoring_people(person for person in access.people if person.owner in owners)
    for bot in bots:
        if bot.owner:
            yield "SADD", key("owner", bot.owner, "bots"), bot.id
    for hash, caller in tokens.items():
        if hash not in access.revoked:
            yield from add_hash(hash, caller)
    for hash in access.revoked:
        yield "SADD", key("tokens", "revoked"), hash
    for action in access.actions:
        yield "ZADD", key("actions"), action.number, msgspec.json.encode(action)
    yield "SET", key("actions", "count"), max((each.number for each in access.actions), default=0)
