"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from arena.dashboard.metrics import exposition
from arena.errors import ArenaError
from arena.service import ratings
from arena.store import Store

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'",
    "X-Content-Type-Options": "nosniff",
}
_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)


def create_app(redis_url: str) -> Starlette:
    store = Store.at(redis_url)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with store:
            yield

    async def ladders(_: Request) -> Response:
        await store.check_format(mark=False)
        leagues = [
            (league, await ratings.ladder(store, league.name))
            for league in await store.leagues.all()
        ]
        page = _templates.get_template("ladders.html").render(leagues=leagues)
        return HTMLResponse(page, headers=_HEADERS)

    async def metrics(_: Request) -> Response:
        await store.check_format(mark=False)
        return Response(await exposition(store), media_type=CONTENT_TYPE_LATEST)

    def unavailable(_request: Request, _error: Exception) -> Response:
        # The error may name Redis's address, which is not for the public.
        return PlainTextResponse("The arena cannot read its store.", 503, headers=_HEADERS)

    return Starlette(
        routes=[
            Route("/", ladders),
            Route("/metrics", metrics),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        exception_handlers={ArenaError: unavailable},
        lifespan=lifespan,
    )
