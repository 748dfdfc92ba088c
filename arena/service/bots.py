"""Registering bots, and noting what they say of themselves."""

from collections.abc import Iterable

from msgspec.structs import replace

from arena.errors import OverLimit, Refused, quoted
from arena.games.registry import declared_games
from arena.names import check_name
from arena.service.access import new_token, require_organiser, require_role
from arena.service.leagues import leagues_for_new_bots, require_free_to_leave
from arena.service.play.capacity import online, require_remote
from arena.store import Bot, Caller, Store
from arena.store.values import course_of_bots
from arena.v1 import bots_pb2
from arena.words import so_many

_UNLABELLED = "unlabelled"


async def register(
    store: Store, name: str, games: Iterable[str] = (), token: str = "", *, owner: str = ""
) -> bots_pb2.RegisterBotResponse:
    """`owner` is the id of the owner, within whose quota it must fit; empty for the organiser."""
    name, games, token = check_name(name), declared_games(games), token or new_token()
    quota = await _quota(store, owner) if owner else 0
    course = await store.roster.course_of(await store.owners.get(owner)) if owner else ""
    id = await store.bots.new_id(name)
    bot = Bot(id, name, games, owner=owner, course=course_of_bots(course))
    if not await store.bots.add(bot, token, await leagues_for_new_bots(store, course), quota):
        raise _over(quota)
    return bots_pb2.RegisterBotResponse(name=name, token=token)


async def check_may_register(store: Store, caller: Caller | None, owner: str = "") -> str:
    """Refuse early whom `register` would refuse, and return the id of the new bot's owner.

    The organiser may name an `owner`.
    """
    roles = ["organiser", "owner"]
    caller = require_role(caller, roles, "the organiser or an owner may register a bot")
    if owner:
        require_organiser(caller)
        return (await store.owners.named(owner)).id
    if caller.owner:
        quota = await _quota(store, caller.owner)
        owned = [bot.name for bot in await store.bots.of_owner(caller.owner) if not bot.retired]
        if len(owned) >= quota:
            if caller.person and len(owned) == 1:  # Most likely they mean to submit to that one.
                raise OverLimit(f"your one bot is {quoted(owned[0])}: submit it without --name")
            raise _over(quota)
    return caller.owner


async def retire(store: Store, caller: Caller, bot: Bot) -> None:
    await require_free_to_leave(store, caller, bot, await store.leagues.entered_by(bot.id))
    await store.uploads.retire(bot.id)


async def rename(store: Store, old: str, name: str) -> str:
    """Returns the name as it is stored."""
    bot, name = await store.bots.named(old), check_name(name)
    if bot.is_sample or replace(bot, name=name).is_sample:
        raise Refused("a sample bot is known by its name, which it cannot give up or be given")
    if any(bot.id in b.bots for each in await store.assignments.all() for b in each.baselines):
        raise Refused(f"{quoted(bot.name)} is a baseline, and is named after its assignment")
    await store.bots.rename(bot.id, name)
    return name


async def introduce(store: Store, id: str, version: str, games: Iterable[str]) -> Bot:
    """Note the version with which a remote bot has connected, and the games that it plays."""
    version, games = check_name(version or _UNLABELLED, "version"), declared_games(games)
    while True:
        # In this order: an upload that becomes current after the check changes the bot too.
        before = await store.bots.get(id)
        require_remote(before, bool(await store.uploads.current_of(id)))
        after = replace(before, version=version, games=games)
        if await store.bots.replace(before, after):
            await store.casual.forgive(id)  # A bot that was paused for missing matches is back.
            return after


async def list_all(store: Store) -> list[bots_pb2.Bot]:
    connected = online(await store.referees.live())
    if await store.runners.slots():
        connected |= (await store.uploads.current()).keys()
    return [
        bots_pb2.Bot(
            name=bot.name,
            games=bot.games,
            online=bot.id in connected,
            version=bot.version,
            retired=bot.retired,
        )
        for bot in await store.bots.all()
    ]


async def _quota(store: Store, id: str) -> int:
    if (owner := await store.owners.get(id)).banned:
        raise Refused(f"the owner {quoted(owner.name)} is banned")
    return owner.quota_under(await store.owners.registration())


def _over(quota: int) -> OverLimit:
    return OverLimit(
        f"the owner's quota is {so_many(quota, 'bot')}: retire one, or ask the organiser for more"
    )
