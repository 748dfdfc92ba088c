"""The owners, the terms of registration and the organiser's actions, as a backup holds them."""

from collections.abc import Iterable, Iterator, Mapping

import msgspec

from arena.limits import limits
from arena.store.actions import Action, Actions
from arena.store.database import Command, Database, key
from arena.store.owners import Owner, Owners, Registration
from arena.store.tokens import add_hash
from arena.store.values import Bot, Caller


class Access(msgspec.Struct, frozen=True):
    owners: tuple[Owner, ...] = ()
    registration: Registration = Registration()
    revoked: frozenset[str] = frozenset()
    actions: tuple[Action, ...] = ()


async def read_access(database: Database) -> Access:
    """Read it after the bots and tokens, so that it has every owner whom they name."""
    owners = Owners(database)
    return Access(
        tuple(await owners.all()),
        await owners.registration(),
        frozenset(await database.call("SMEMBERS", key("tokens", "revoked"))),
        tuple(await Actions(database).before(None, limits().actions)),
    )


def restoring_access(
    access: Access, bots: Iterable[Bot], tokens: Mapping[str, Caller]
) -> Iterator[Command]:
    """All but the owners themselves, who are a registry like any other."""
    for field, value in msgspec.structs.asdict(access.registration).items():
        yield "HSET", key("registration"), field, value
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
