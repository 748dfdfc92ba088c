"""A league: its ladder, its seasons and its settings."""

from collections.abc import Sequence

from arena.dashboard.charts import Series
from arena.dashboard.filters import upper_first
from arena.dashboard.pages import page
from arena.dashboard.paging import pager
from arena.dashboard.rendering import Data
from arena.dashboard.seasons import summaries
from arena.dashboard.visits import Visit
from arena.games import Spec
from arena.games.rules import Rules
from arena.rules import Ruleset
from arena.rules.describe import describe
from arena.service import leagues
from arena.service.rating import ratings
from arena.store import League, Store
from arena.v1.ladders_pb2 import Rung
from arena.wire.plain import plain
from arena.wire.terms import protections

_RUNGS, _LINES, _SEASONS, _UNRATED = 100, 6, 6, 100


@page("/leagues/{league:name}", "league.html", current=True)
async def league(visit: Visit) -> Data:
    store, found = visit.store, await visit.store.leagues.named(visit.path["league"])
    report, ladder = await leagues.show(store, found.name), await ratings.ladder(store, found.name)
    rungs = sorted(ladder.rungs, key=lambda rung: rung.group)
    seasons = [each for each in reversed(await store.seasons.all()) if each.league == found.id]
    of_rungs, of_seasons = (
        pager(visit, len(rungs), _RUNGS),
        pager(visit, len(seasons), _SEASONS, "seasons"),
    )
    rated, entrants = {rung.bot for rung in rungs}, list(report.entrants)
    unrated, settings = [bot for bot in entrants if bot not in rated], plain(report)
    del settings["entrants"]
    return {
        "league": settings,
        "rules": _described(found.rules),
        "protections": [{"holds": holds, "what": what} for holds, what in protections(report)],
        "bots": len(entrants),
        "ladder": of_rungs.of(rungs),
        "points_per": ladder.points_per,
        "ladder_pages": of_rungs,
        "groups": len({rung.group for rung in rungs}),
        "unrated": unrated[:_UNRATED],
        "unrated_count": len(unrated),
        "history": await _history(store, found, ratings.leaders(rungs, _LINES)),
        "seasons": await summaries(store, of_seasons.of(seasons)),
        "season_pages": of_seasons,
    }


async def league_summary(store: Store, league: League) -> Data:
    return {
        "name": league.name,
        "game": league.rules.name,
        "private": league.private,
        "bots": len(await store.leagues.entrants(league)),
    }


def _described(rules: Rules) -> dict[str, str]:
    """From what is stored, so that this page never waits for a game's own code."""
    if isinstance(rules, Ruleset):
        return describe(rules)
    assert isinstance(rules, Spec)
    return {upper_first(rule): value for rule, value in rules.facts().items() if value}


async def _history(store: Store, league: League, rungs: Sequence[Rung]) -> list[Series]:
    bots = await store.bots.named_many(rung.bot for rung in rungs)
    careers = await store.projections.careers(league.id, [bot.id for bot in bots])
    return [
        Series(bot.name, career.points)
        for bot in bots
        if (career := careers.get(bot.id)) and career.points
    ]


ROUTES = league.routes()
