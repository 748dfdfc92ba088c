"""For the table of rights: from its world, the address and sound fields of each form."""

from arena.service.access import identify, new_token
from arena.service.people import bans, owners
from arena.store.tokens import hashed
from arena.v1.owners_pb2 import REGISTRATION_MODE_OPEN


async def sign_up(world):
    await owners.set_registration(world.store, REGISTRATION_MODE_OPEN, None)
    return "/sign-up", {"name": "a newcomer"}


async def revoke(world):
    owner = await identify(world.store, world.tokens["the owner"])
    await world.store.tokens.add(token := new_token(), owner)
    return "/account/revoke", {"key": hashed(token)[:16]}


async def unban(world):
    await owners.create(world.store, "an outcast")
    await bans.ban(world.store, "an outcast")
    return "/manage/site/unban", {"key": "an outcast"}


OF_THE_SITE = {
    path: lambda _, path=path, fields=fields: (path, fields)
    for path, fields in {
        "/manage/site/details": {"title": "Spring"},
        "/manage/site/registration": {"mode": "open"},
        "/manage/site/owners": {"name": "a newcomer"},
        "/manage/site/ban": {"key": "the owner"},
        "/manage/site/rename": {"bot": "mine", "name": "ours"},
    }.items()
} | {"/manage/site/unban": unban}
