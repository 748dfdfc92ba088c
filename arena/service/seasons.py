"""Creating seasons, and reporting their standings."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from arena.errors import InvalidInput, OverLimit, Refused, quoted
from arena.league import count_fixtures, standings, tied
from arena.limits import limits
from arena.names import check_name
from arena.service import leagues
from arena.service.floor import online
from arena.service.standings import SET_ASIDE, SETTLED
from arena.store import MOST_FIXTURES, Bot, League, Season, Store
from arena.v1 import seasons_pb2

ALLOWANCE_MS = 5 * 60 * 1000


async def create(
    store: Store,
    name: str,
    league_name: str = "",
    bots: Sequence[str] = (),
    *,
    games: int | None = None,
    cycles: int = 1,
    allowance_ms: int = ALLOWANCE_MS,
) -> seasons_pb2.Season:
    """Store a season, for the workers to schedule."""
    name, league = check_name(name), await leagues.find(store, league_name)
    entrants, sides = await _entrants(store, league, bots), league.rules.sides
    games = sides if games is None else games
    if games < 1 or cycles < 1:
        raise InvalidInput("a season has at least one cycle, and a match at least one game")
    if games > limits().games:
        raise OverLimit(f"a match has at most {limits().games:,} games, not {games:,}")
    if league.mirrored and games % sides:
        raise InvalidInput(
            f"{quoted(league.name)} is mirrored, so a match's games come in sets of {sides}: "
            f"try {games + -games % sides:,}, not {games:,}"
        )
    if allowance_ms < 1000:
        raise InvalidInput("the allowance must be at least 1 s")
    if len(entrants) < sides:
        kind = "uploaded bots" if league.uploads_only else "bots"
        raise InvalidInput(
            f"a season of {league.rules.name} needs at least {sides} {kind}, not {len(entrants)}"
        )
    fixtures = count_fixtures(len(entrants), sides, cycles)
    if fixtures > (most := min(limits().fixtures, MOST_FIXTURES)):
        raise OverLimit(f"a season has at most {most:,} fixtures, not {fixtures:,}")
    season = Season(
        id=await store.seasons.new_id(name),
        name=name,
        league=league.id,
        rules=league.rules,
        conditions=league.conditions,
        bots=tuple(bot.id for bot in entrants),
        games=games,
        cycles=cycles,
        fixtures=fixtures,
        allowance_ms=allowance_ms,
        created=await store.now(),
        mirrored=league.mirrored,
    )
    await store.seasons.add(season)
    return await show(store, name)


async def show(store: Store, name: str) -> seasons_pb2.Season:
    season = await store.seasons.named(name)
    totals = await store.tables.totals(season.id)
    versus = await store.tables.versus(season.id, tied(season.bots, totals))
    names = await store.bots.names(season.bots)
    owing, uploaded = await store.seasons.owing(season), await store.uploads.current()
    absent = owing.difference(uploaded, online(await store.referees.live()))
    report = _report(season, await store.leagues.get(season.league), totals)
    for line in standings(season.bots, totals, versus):
        report.standings.add(**msgspec.structs.asdict(line) | {"bot": names[line.bot]})
    report.absent.extend(name for bot, name in names.items() if bot in absent)
    if not owing.isdisjoint(uploaded):
        report.needs_runner = not any(runner.slots for runner in await store.runners.live())
    return report


async def list_all(store: Store) -> list[seasons_pb2.Season]:
    seasons = await store.seasons.all()
    by_id = {league.id: league for league in await store.leagues.all()}
    return [
        _report(each, by_id[each.league], await store.tables.totals(each.id, [SETTLED, SET_ASIDE]))
        for each in seasons
    ]


async def _entrants(store: Store, league: League, names: Sequence[str]) -> list[Bot]:
    members = await store.leagues.entrants(league)
    if not names:
        return await leagues.those_who_can_play(store, league, await store.bots.get_many(members))
    bots, entered = await store.bots.named_many(names), set(members)
    await leagues.check_they_can_play(store, league, bots)
    for bot, count in Counter(bots).items():
        if count > 1:
            raise InvalidInput(f"{quoted(bot.name)} is named more than once")
        if bot.id not in entered:
            raise Refused(
                f"{quoted(bot.name)} has not entered {quoted(league.name)}: "
                "add it with `arena league add`"
            )
    return bots


def _report(season: Season, league: League, totals: Counter[tuple[str, str]]) -> seasons_pb2.Season:
    finished = totals[SETTLED] == season.fixtures
    return seasons_pb2.Season(
        name=season.name,
        league=league.name,
        state=seasons_pb2.SEASON_STATE_FINISHED if finished else seasons_pb2.SEASON_STATE_PLAYING,
        fixtures=season.fixtures,
        played=totals[SETTLED],
        set_aside=totals[SET_ASIDE],
        games=season.games,
        cycles=season.cycles,
        allowance_ms=season.allowance_ms,
        mirrored=season.mirrored,
    )
