"""Banning an owner, and lifting the ban. Either can be repeated if it was cut off.

A ban retires the owner's bots, so no other code need know of it. It notes each bot's leagues and
upload, to give them back.
"""

from msgspec.structs import replace

from arena.errors import Refused, quoted
from arena.service import leagues
from arena.service.people import owners
from arena.store import Bot, Caller, Owner, Store
from arena.store.owners import BannedBot
from arena.v1 import owners_pb2


async def ban(store: Store, name: str) -> owners_pb2.Owner:
    id = (await store.owners.named(name)).id
    # Whoever joined the team by its code would be banned with it.
    owner = await store.owners.update(id, lambda stored: replace(stored, banned=True, code=""))
    bots = await store.bots.of_owner(owner.id)
    await store.tokens.bar(holders := _holders(owner, bots))
    people = [each for each in await store.roster.all() if each.owner == owner.id]
    await store.sessions.close_all([*holders, *(Caller("owner", person=p.id) for p in people)])

    playing = {bot.id: await _as_it_plays(store, bot) for bot in bots if not bot.retired}
    noted = tuple(({each.id: each for each in owner.banned_bots} | playing).values())
    owner = await store.owners.update(id, lambda stored: replace(stored, banned_bots=noted))
    for bot in playing:
        await store.uploads.retire(bot)
    return await owners.report(store, owner)


async def unban(store: Store, name: str) -> owners_pb2.Owner:
    if not (owner := await store.owners.named(name)).banned:
        raise Refused(f"{quoted(owner.name)} is not banned")
    course = await store.roster.course_of(owner)
    for bot in owner.banned_bots:
        await _reinstate(store, bot, course)
    await store.assignments.look_again(course)
    await store.tokens.unbar(_holders(owner, await store.bots.of_owner(owner.id)))
    owner = await store.owners.update(
        owner.id, lambda stored: replace(stored, banned=False, banned_bots=())
    )
    return await owners.report(store, owner)


def _holders(owner: Owner, bots: list[Bot]) -> list[Caller]:
    return [Caller("owner", owner=owner.id), *(Caller("bot", bot.id) for bot in bots)]


async def _as_it_plays(store: Store, bot: Bot) -> BannedBot:
    entered = tuple(league.id for league in await store.leagues.entered_by(bot.id))
    return BannedBot(bot.id, entered, await store.uploads.current_of(bot.id))


async def _reinstate(store: Store, bot: BannedBot, course: str) -> None:
    entered = await store.leagues.get_many(bot.leagues)
    # Its course may have set an assignment meanwhile.
    entered += [each for each in await leagues.leagues_for_new_bots(store, course) if each.course]
    await store.uploads.reinstate(bot.id, bot.upload, [league.id for league in entered])
