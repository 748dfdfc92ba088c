"""The routes."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from arena.dashboard import matches, signing_in
from arena.dashboard.failures import explain
from arena.dashboard.headers import with_headers
from arena.dashboard.ladders import ladders
from arena.dashboard.metrics import exposition
from arena.dashboard.visits import Site, site_of
from arena.errors import ArenaError
from arena.store import Store


def create_app(store: Store, stopping: Callable[[], bool], beat: float = 1.0) -> ASGIApp:
    """Open pages are brought up to date every `beat` seconds, until the server is `stopping`."""

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with store:
            yield

    app = Starlette(
        routes=[
            *ladders.routes(),
            *matches.ROUTES,
            *signing_in.ROUTES,
            Route("/metrics", _metrics),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        middleware=[Middleware(GZipMiddleware, compresslevel=3)],
        exception_handlers=dict.fromkeys((ArenaError, HTTPException, Exception), explain),
        lifespan=lifespan,
    )
    app.state.site = Site.on(store, beat, stopping)
    return with_headers(app)


async def _metrics(request: Request) -> Response:
    store = site_of(request).store
    await store.check_format(mark=False)
    return Response(await exposition(store), media_type=CONTENT_TYPE_LATEST)
