"""Checking what staff ask of a new season, and storing it."""

from collections import Counter
from collections.abc import Sequence
from math import floor, lcm

from msgspec.structs import replace

from arena.errors import InvalidInput, OverLimit, Refused, quoted
from arena.league.formats import Divisions, Format, Gauntlet
from arena.limits import limits
from arena.match import settings_of
from arena.names import check_name
from arena.service import leagues
from arena.service.access import ORGANISER
from arena.service.league_settings import with_seating
from arena.service.season import entrants, seasons
from arena.store import Bot, League, Season, Store
from arena.store.courses import assignment_needing
from arena.v1 import leagues_pb2, seasons_pb2
from arena.v1.seasons_pb2 import CreateSeasonRequest
from arena.wire.choices import choice_from_wire
from arena.wire.formats import format_from_wire
from arena.wire.times import closing_time

ALLOWANCE_MS = 5 * 60 * 1000

_LAST_TIME = 32_503_680_000
"""The year 3000. A time in milliseconds is beyond it."""


async def create(store: Store, request: CreateSeasonRequest) -> seasons_pb2.Season:
    """Store a season, for the workers to schedule."""
    season = await _read(store, request)
    if season.deadline is None and season.due <= season.created:
        season = await entrants.begun(store, season, season.created)
    elif season.named:
        await _with_all_expected(store, season)
    await store.seasons.add(replace(season, id=await store.seasons.new_id(season.name)))
    return await seasons.show(store, season.name, ORGANISER)


async def draft(store: Store, request: CreateSeasonRequest, size: int = 0) -> Season:
    """The season that would be played if all who are expected came. It has no id.

    With a `size`, it has so many entrants: any that it lacks are made up, with names for ids.
    """
    season = await _read(store, request)
    if size > (most := limits().roster_rows):
        raise OverLimit(f"a dry run takes at most {most:,} entrants, not {size:,}")
    if size:
        bots = (await entrants.expected(store, season))[:size]
        names = (f"entrant {number + 1}" for number in range(len(bots), size))
        return await entrants.seeded(store, season, [*bots, *(Bot(name, name) for name in names)])
    if season.deadline is None:
        return await entrants.begun(store, season, season.created)
    return await _with_all_expected(store, season)


def check_time(time: float, what: str) -> float:
    if not 0 < time < _LAST_TIME:
        raise InvalidInput(f"{what} must be a time from 1970 to 2999, in seconds, not {time:g}")
    return time


async def _read(store: Store, request: CreateSeasonRequest) -> Season:
    name, league = check_name(request.name), await _league(store, request)
    if league.staff_only:
        raise Refused(f"{quoted(league.name)} is for an assignment's marking alone")
    if assignment_needing(name) in await store.assignments.taken_names():
        raise Refused(f"the name {quoted(name)} is kept for an assignment's final or marking")
    start, deadline = _times(request)
    seating = choice_from_wire(leagues_pb2.Seating, request.seating)
    league = await with_seating(store, league, seating, request.house)
    last = await _followed(store, league, request.follows) if request.follows else None
    season = Season(
        id="",
        name=name,
        league=league.id,
        games=_games(request, league),
        allowance_ms=request.allowance_ms if request.HasField("allowance_ms") else ALLOWANCE_MS,
        created=await store.now(),
        format=_format(request, last).for_new_season(),
        house=league.house,
        uploads_only=_uploads_only(request, league),
        rank_by=league.rank_by,
        start=start,
        deadline=deadline,
        seeding=choice_from_wire(seasons_pb2.Seeding, request.seeding) or "given",
        follows=last.id if last else "",
        **settings_of(league),
    )
    if season.allowance_ms < 1000:
        raise InvalidInput("the allowance must be at least 1 s")
    season.format.check_match(season.field.per_match)
    if season.house:
        bots = [await store.bots.get(season.house)]
        await leagues.check_they_can_play(store, replace(league, uploads_only=False), bots)
    return replace(
        season,
        named=await _named(store, league, season, request.bots),
        challengers=await _named(store, league, season, request.challengers),
    )


async def _league(store: Store, request: CreateSeasonRequest) -> League:
    if request.follows and not request.league:
        return await store.leagues.get((await store.seasons.named(request.follows)).league)
    return await leagues.find(store, request.league)


async def _with_all_expected(store: Store, season: Season) -> Season:
    return await entrants.seeded(store, season, await entrants.expected(store, season))


def _times(request: CreateSeasonRequest) -> tuple[float | None, float | None]:
    start = check_time(request.start, "the start") if request.HasField("start") else None
    if not request.HasField("deadline"):
        return start, None
    deadline = check_time(request.deadline, "the deadline")
    if start is not None and start < floor(deadline):
        raise InvalidInput("a season cannot start before its deadline")
    return start, closing_time(deadline)


def _games(request: CreateSeasonRequest, league: League) -> int:
    size, mixed = league.games_in_a_set, league.seating == "mixed"
    if not request.HasField("games"):
        return size if mixed else lcm(size, league.rules.sides)
    if (games := request.games) < 1:
        raise InvalidInput("a match has at least one game")
    if games > limits().games:
        raise OverLimit(f"a match has at most {limits().games:,} games, not {games:,}")
    if games % size:
        why = "partners rotate" if mixed else f"{quoted(league.name)} is mirrored"
        raise InvalidInput(
            f"{why}, so a match's games come in sets of {size}: "
            f"try {games + -games % size:,}, not {games:,}"
        )
    return games


def _uploads_only(request: CreateSeasonRequest, league: League) -> bool:
    if (admit := choice_from_wire(leagues_pb2.Admit, request.admit)) is None:
        return league.uploads_only or request.HasField("deadline")
    if admit == "any" and league.uploads_only:
        raise InvalidInput(f"{quoted(league.name)} admits only uploads, and so do its seasons")
    return bool(admit == "uploads")


def _format(request: CreateSeasonRequest, last: Season | None) -> Format:
    format = format_from_wire(request.format)
    if not request.format.WhichOneof("kind"):
        format = last.format if last else Gauntlet() if request.challengers else format
    if last and not isinstance(format, Divisions):
        raise InvalidInput(f"only divisions can follow a season, and this is a {format.title}")
    if request.challengers and not isinstance(format, Gauntlet):
        raise InvalidInput("only a gauntlet has challengers")
    return format


async def _followed(store: Store, league: League, name: str) -> Season:
    last = await store.seasons.named(name)
    if last.league != league.id or not isinstance(last.format, Divisions):
        raise InvalidInput(
            f"{quoted(last.name)} is not a season of divisions in {quoted(league.name)}, "
            "so it cannot be followed"
        )
    if not await seasons.is_finished(store, last):
        raise Refused(f"{quoted(last.name)} has not finished, so nobody is yet promoted")
    return last


async def _named(
    store: Store, league: League, season: Season, names: Sequence[str]
) -> tuple[str, ...]:
    bots, entered = await store.bots.named_many(names), set(await store.leagues.entrants(league))
    # A season that begins later leaves them time to submit.
    need_uploads = season.uploads_only and season.deadline is None and season.due <= season.created
    await leagues.check_they_can_play(store, replace(league, uploads_only=need_uploads), bots)
    for bot, count in Counter(bots).items():
        if count > 1:
            raise InvalidInput(f"{quoted(bot.name)} is named more than once")
        if bot.id == season.house:
            raise InvalidInput(f"{quoted(bot.name)} is the house's bot, so it cannot be an entrant")
        if bot.id not in entered:
            raise Refused(
                f"{quoted(bot.name)} has not entered {quoted(league.name)}: "
                "enter it with `arena league join`"
            )
    return tuple(bot.id for bot in bots)
