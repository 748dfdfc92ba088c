"""A bot in one of its leagues, and its badge."""

from typing import NamedTuple

from msgspec.structs import asdict
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.dashboard import rendering
from arena.dashboard.charts import Series
from arena.dashboard.filters import rating
from arena.dashboard.pages import page
from arena.dashboard.paging import pager
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit, visit_of
from arena.errors import NotFound
from arena.rules import Ruleset
from arena.service.rating import ratings
from arena.service.viewing import profiles
from arena.store import Bot, League
from arena.v1.ladders_pb2 import Rung

_OPPONENTS, _VERSIONS = 25, 10


class BotInLeague(NamedTuple):
    bot: Bot
    league: League
    leagues: list[League]
    """All of its own that the visitor may see."""
    rung: Rung | None


@page("/bots/{bot:name}", "bot.html", current=True)
async def bot(visit: Visit) -> Data:
    store, (found, league, leagues, rung) = visit.store, await entrant(visit)
    history = await ratings.history(store, league.id, found.id)
    versions = (await ratings.versions(store, league, found))[::-1]
    of_opponents = pager(visit, len(history.opponents), _OPPONENTS, "opponents")
    of_versions = pager(visit, len(versions), _VERSIONS, "versions")
    lapses = [{"version": label} | asdict(each) for label, each in reversed(history.lapses.items())]
    of_lapses = pager(visit, len(lapses), _VERSIONS, "lapses")
    return {
        "bot": found.name,
        "presence": await profiles.presence(store, found),
        "version": found.version,
        "league": league.name,
        "private": league.private,
        "kind": league.rules.kind,
        "has_auction": isinstance(league.rules, Ruleset) and league.rules.has_auction,
        "leagues": [each.name for each in leagues],
        "rating": rung,
        "history": [Series(found.name, history.points)] if history.points else [],
        "conduct": asdict(history.conduct) | {"faults": history.faults},
        "versions": of_versions.of(versions),
        "version_pages": of_versions,
        "lapses": of_lapses.of(lapses),
        "lapse_pages": of_lapses,
        "opponents": [each._asdict() for each in of_opponents.of(history.opponents)],
        "opponent_pages": of_opponents,
        "matches": await profiles.latest_matches(store, found, history.matches),
    }


async def _badge(request: Request) -> Response:
    _, league, _, rung = await entrant(await visit_of(request))
    if rung is None:
        words = "unrated"
    else:
        figure, error = rating(rung)
        words = f"{figure} ± {error} · #{rung.place}" if rung.place else f"{figure} · provisional"
    is_elo = isinstance(league.rules, Ruleset) and league.rank_by == "elo"
    label, ranked = "Pinochle Elo" if is_elo else "Arena rating", bool(rung and rung.place)
    return rendering.svg("badge.svg", {"label": label, "words": words, "ranked": ranked})


async def entrant(visit: Visit) -> BotInLeague:
    """A bot that is in none of the visitor's leagues is as if it did not exist."""
    found = await visit.store.bots.named(visit.path["bot"])
    leagues = await profiles.leagues_of(visit.store, found)
    asked = visit.query.get("league")
    league = await visit.store.leagues.named(asked) if asked else next(iter(leagues), None)
    if league is None or league not in leagues:
        raise NotFound
    rungs = (await ratings.ladder(visit.store, league.name)).rungs
    return BotInLeague(
        found, league, leagues, next((r for r in rungs if r.bot == found.name), None)
    )


ROUTES = [*bot.routes(), Route("/bots/{bot:name}/badge.svg", _badge)]
