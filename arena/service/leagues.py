"""Leagues, their settings and their entrants."""

import asyncio
from collections.abc import Container, Sequence

from msgspec.structs import replace

from arena.errors import Forbidden, InvalidInput, Refused, quoted
from arena.games import GameError, Spec
from arena.games.registry import DEFAULT_GAME, find_game, kind_of
from arena.games.rules import PINOCHLE, Rules
from arena.league_settings import SETTINGS
from arena.match import Conditions
from arena.names import check_name
from arena.service.access import ORGANISER, managed_bot, require_manager
from arena.service.league_settings import read_settings
from arena.store import Bot, Caller, Course, League, Store
from arena.store.values import DEFAULT_COURSE
from arena.v1 import leagues_pb2
from arena.v1.assignments_pb2 import CreateAssignmentRequest
from arena.wire.choices import choice_to_wire
from arena.wire.terms import conditions_to_wire, rules_from_wire, rules_to_wire

MAIN = "main"

_REPORTED_AS_STORED = [
    field
    for kind, _, field in SETTINGS.values()
    if kind in (bool, int, float) and field not in Conditions.__struct_fields__
]


async def find(store: Store, name: str) -> League:
    return await store.leagues.named(name or MAIN)


async def create(
    store: Store,
    name: str,
    rules: Rules,
    settings: leagues_pb2.LeagueSettings | None = None,
    course: Course | None = None,
) -> leagues_pb2.League:
    league = await draft(store, League("", check_name(name), rules=rules), settings, course)
    league = replace(league, id=await store.leagues.new_id(league.name))
    await store.leagues.add(league)
    if course and (bots := await students_bots(store, course.id)):
        await store.leagues.enter(league, bots)
    return await report(store, league)


async def rules_of(request: leagues_pb2.CreateLeagueRequest | CreateAssignmentRequest) -> Rules:
    rules = rules_from_wire(request.rules) if request.HasField("rules") else None
    if rules is None or isinstance(rules, Spec):
        # The arena's own copy of the game counts, not the client's. It may be slow to load.
        name = rules.name if rules else request.game or DEFAULT_GAME
        return await asyncio.to_thread(_own_game, name)
    return rules


def _own_game(name: str) -> Rules:
    try:
        return find_game(name)
    except (GameError, InvalidInput) as error:
        if isinstance(error, InvalidInput) and kind_of(name) != PINOCHLE:
            raise  # It has the game, but not as it is asked for.
        raise InvalidInput(
            f"{error} (a game must be installed where the arena runs, before it starts)"
        ) from None


async def draft(
    store: Store, league: League, settings: leagues_pb2.LeagueSettings | None, course: Course | None
) -> League:
    """The league with those settings, if they are sound. It has no id yet."""
    if course:
        league = replace(league, course=course.id, private=True, open=False)
    return (await read_settings(store, league, settings or leagues_pb2.LeagueSettings()))(league)


async def students_bots(store: Store, course: str) -> list[str]:
    owners = {each.owner for each in await store.roster.of_course(course) if not each.dropped}
    return [bot.id for bot in await store.bots.all() if bot.owner in owners and not bot.retired]


async def leagues_for_new_bots(store: Store, course: str) -> list[League]:
    """Those of its course. One that is in no course, or the default one, enters `main`."""
    main = [await find(store, MAIN)] if course in ("", DEFAULT_COURSE) else []
    own = [each for each in await store.leagues.all() if course and each.course == course]
    return main + [league for league in own if not league.staff_only]


async def show(store: Store, name: str) -> leagues_pb2.League:
    return await report(store, await find(store, name))


async def list_all(store: Store) -> list[leagues_pb2.League]:
    names: dict[str, str] = {}
    return [await report(store, league, names) for league in await store.leagues.all()]


async def update(
    store: Store, name: str, settings: leagues_pb2.LeagueSettings
) -> leagues_pb2.League:
    league = await find(store, name)
    change = await read_settings(store, league, settings)
    if any(each.league == league.id for each in await store.assignments.all()):
        check_fit_for_marking(change(league))
    league = await store.leagues.update(league.id, change)
    return await report(store, league)


def is_open_to(caller: Caller, league: League) -> bool:
    runs_it = caller == ORGANISER or (caller.is_staff and caller.course == league.course)
    return league.open or runs_it


def check_fit_for_marking(league: League) -> None:
    """An assignment is marked by the settings of its league."""
    if league.seating == "mixed" or not league.uploads_only:
        raise InvalidInput("an assignment admits only uploads, and cannot have mixed seating")


async def join(store: Store, caller: Caller, name: str, bots: Sequence[str]) -> leagues_pb2.League:
    league, entrants = await find(store, name), await _named_or_own(store, caller, bots)
    if not is_open_to(caller, league):
        raise Forbidden(f"entry to {quoted(league.name)} is closed: ask the organiser to add you")
    if league.staff_only:
        raise Refused(f"{quoted(league.name)} is for an assignment's marking, and has no entrants")
    await check_they_can_play(store, league, entrants)
    await store.leagues.enter(league, [bot.id for bot in entrants])
    return await report(store, league)


async def leave(store: Store, caller: Caller, name: str, bots: Sequence[str]) -> leagues_pb2.League:
    league, leavers = await find(store, name), await _named_or_own(store, caller, bots)
    for bot in leavers:
        await require_free_to_leave(store, caller, bot, [league])
    await store.leagues.withdraw(league, [bot.id for bot in leavers])
    return await report(store, league)


async def require_free_to_leave(
    store: Store, caller: Caller, bot: Bot, leagues: Sequence[League]
) -> None:
    if bound := await bound_to(store, caller, bot, leagues):
        league = bound[0]
        why = "belongs to your course" if league.course else "has a season to play"
        raise Forbidden(
            f"{quoted(league.name)} {why}, so only the organiser can take "
            f"{quoted(bot.name)} out of it"
        )


async def bound_to(
    store: Store, caller: Caller, bot: Bot, leagues: Sequence[League]
) -> list[League]:
    """Those of the leagues that it may not leave: a student's bot stays where it is graded."""
    if caller.is_staff or not (
        caller.person or any(each.owner == bot.owner for each in await store.roster.all())
    ):
        return []
    scheduled = {season.league for season in await store.seasons.open()}
    return [league for league in leagues if league.course or league.id in scheduled]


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


async def _named_or_own(store: Store, caller: Caller, names: Sequence[str]) -> list[Bot]:
    if not names:
        return [await managed_bot(store, caller)]
    bots = await store.bots.named_many(names)
    for bot in bots:
        require_manager(caller, bot)
    return bots


async def report(
    store: Store, league: League, names: dict[str, str] | None = None
) -> leagues_pb2.League:
    """`names` caches bots' names by id, so that a bot in many leagues is read once."""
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
        course=league.course and await store.courses.name(league.course),
        **{field: getattr(league, field) for field in _REPORTED_AS_STORED},
    )
