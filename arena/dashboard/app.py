"""The routes."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from arena.dashboard import bots, front, leagues, matches, metrics, operating, seasons, signing_in
from arena.dashboard.failures import explain
from arena.dashboard.headers import with_headers
from arena.dashboard.visits import Site
from arena.errors import ArenaError
from arena.store import Store


def create_app(store: Store, stopping: Callable[[], bool], beat: float = 1.0) -> ASGIApp:
    """Open pages are brought up to date at most every `beat` seconds, until `stopping`."""

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with store:
            yield

    app = Starlette(
        routes=[
            *front.ROUTES,
            *leagues.ROUTES,
            *seasons.ROUTES,
            *bots.ROUTES,
            *operating.ROUTES,
            *matches.ROUTES,
            *signing_in.ROUTES,
            *metrics.ROUTES,
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        middleware=[Middleware(GZipMiddleware, compresslevel=3)],
        exception_handlers=dict.fromkeys((ArenaError, HTTPException, Exception), explain),
        lifespan=lifespan,
    )
    app.state.site = Site.on(store, beat, stopping)
    return with_headers(app)
