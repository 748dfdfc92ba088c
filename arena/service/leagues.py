"""Leagues, their settings and their entrants."""

from collections.abc import Container, Sequence

from msgspec.structs import replace

from arena.errors import Forbidden, Refused, quoted
from arena.games.rules import Rules
from arena.league_settings import SETTINGS
from arena.match import Conditions
from arena.names import check_name
from arena.service.access import ORGANISER, require_bot, require_manager
from arena.service.league_settings import read_settings
from arena.store import Bot, Caller, League, Store
from arena.v1 import leagues_pb2
from arena.wire.choices import choice_to_wire
from arena.wire.terms import conditions_to_wire, rules_to_wire

MAIN = "main"

_REPORTED_AS_STORED = [
    field
    for kind, _, field in SETTINGS.values()
    if kind in (bool, int, float) and field not in Conditions.__struct_fields__
]


async def find(store: Store, name: str) -> League:
    return await store.leagues.named(name or MAIN)


async def create(
    store: Store, name: str, rules: Rules, settings: leagues_pb2.LeagueSettings | None = None
) -> leagues_pb2.League:
    name = check_name(name)
    league = League("", name, rules=rules)
    league = (await read_settings(store, league, settings or leagues_pb2.LeagueSettings()))(league)
    league = replace(league, id=await store.leagues.new_id(name))
    await store.leagues.add(league)
    return await _report(store, league)


async def show(store: Store, name: str) -> leagues_pb2.League:
    return await _report(store, await find(store, name))


async def list_all(store: Store) -> list[leagues_pb2.League]:
    names: dict[str, str] = {}
    return [await _report(store, league, names) for league in await store.leagues.all()]


async def update(
    store: Store, name: str, settings: leagues_pb2.LeagueSettings
) -> leagues_pb2.League:
    league = await find(store, name)
    league = await store.leagues.update(league.id, await read_settings(store, league, settings))
    return await _report(store, league)


async def join(store: Store, caller: Caller, name: str, bots: Sequence[str]) -> leagues_pb2.League:
    league, entrants = await find(store, name), await _acted_for(store, caller, bots)
    if not league.open and caller != ORGANISER:
        raise Forbidden(f"entry to {quoted(league.name)} is closed: ask the organiser to add you")
    await check_they_can_play(store, league, entrants)
    await store.leagues.enter(league, [bot.id for bot in entrants])
    return await _report(store, league)


async def leave(store: Store, caller: Caller, name: str, bots: Sequence[str]) -> leagues_pb2.League:
    league, leavers = await find(store, name), await _acted_for(store, caller, bots)
    await store.leagues.withdraw(league, [bot.id for bot in leavers])
    return await _report(store, league)


async def check_they_can_play(store: Store, league: League, bots: Sequence[Bot]) -> None:
    uploaded = await store.uploads.current()
    for bot in bots:
        if obstacle := _obstacle(league, bot, uploaded):
            raise Refused(f"{quoted(bot.name)} {obstacle}")


async def those_who_can_play(store: Store, league: League, bots: Sequence[Bot]) -> list[Bot]:
    uploaded = await store.uploads.current()
    return [bot for bot in bots if not _obstacle(league, bot, uploaded)]


def _obstacle(league: League, bot: Bot, uploaded: Container[str]) -> str:
    if bot.retired:
        return "has been retired"
    if league.uploads_only and bot.id not in uploaded:
        return (
            f"has no upload that has passed its trial, and {quoted(league.name)} admits only "
            "uploaded bots: see `arena bot submit`"
        )
    if not bot.plays(league.rules):
        return (
            f"does not play {league.rules.base}, the game of {quoted(league.name)}; "
            f"it plays {', '.join(bot.games) or 'only Pinochle'}"
        )
    return ""


async def _acted_for(store: Store, caller: Caller, names: Sequence[str]) -> list[Bot]:
    if not names:
        return [await store.bots.get(require_bot(caller))]
    bots = await store.bots.named_many(names)
    for bot in bots:
        require_manager(caller, bot)
    return bots


async def _report(
    store: Store, league: League, names: dict[str, str] | None = None
) -> leagues_pb2.League:
    """`names` gathers those of bots by id, so that a bot in many leagues is read once."""
    names = {} if names is None else names
    entrants = await store.leagues.entrants(league)
    names |= await store.bots.names(id for id in entrants if id not in names)
    return leagues_pb2.League(
        name=league.name,
        rules=rules_to_wire(league.rules),
        conditions=conditions_to_wire(league.conditions),
        entry=leagues_pb2.ENTRY_OPEN if league.open else leagues_pb2.ENTRY_CLOSED,
        entrants=[names[id] for id in entrants],
        admit=leagues_pb2.ADMIT_UPLOADS if league.uploads_only else leagues_pb2.ADMIT_ANY,
        seating=choice_to_wire(leagues_pb2.Seating, league.seating),
        rank_by=choice_to_wire(leagues_pb2.RankBy, league.rank_by),
        house=league.house and await store.bots.name(league.house),
        anchor=league.anchor and await store.bots.name(league.anchor),
        **{field: getattr(league, field) for field in _REPORTED_AS_STORED},
    )
