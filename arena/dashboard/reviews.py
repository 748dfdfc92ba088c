"""A bot's review, and its marks in a replay."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.dashboard import rendering
from arena.dashboard.bots import entrant
from arena.dashboard.pages import API, page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit, visit_of
from arena.league.review import FIGURES
from arena.service.rating import reviews


@page("/bots/{bot:name}/review", "review.html", personal=True)
async def review(visit: Visit) -> Data:
    """It has no stream, or a tab that was left open would have every new match judged."""
    bot, league, *_ = await entrant(visit)
    found = await reviews.review_of(visit.store, visit.caller, league, bot)
    return {"bot": bot.name, "league": league.name, **found._asdict(), "labels": FIGURES}


async def _marks(request: Request) -> Response:
    visit = await visit_of(request)
    match = await visit.match(visit.path["match"])
    marks = await reviews.costly_moves(visit.store, visit.caller, match.fixture)
    return rendering.json_response({"marks": marks})


ROUTES = [*review.routes(), Route(f"{API}/matches/{{match}}/marks", _marks)]
