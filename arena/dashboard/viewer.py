"""The site's replay of one record, on loopback, with no arena: `arena replay --web`."""

import socket
from contextlib import suppress
from typing import Self
from urllib.parse import urlencode

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from arena.dashboard import matches, rendering
from arena.dashboard.app import STATIC, with_headers
from arena.dashboard.deals import Deals
from arena.dashboard.pages import API
from arena.errors import NotFound
from arena.games import GameError
from arena.match import LOCAL_MATCH, Record
from arena.service.viewing.watching import Spot, as_watched

_LOOPBACK = "127.0.0.1"


class Viewer:
    """It has its port from the start, so a browser may be sent there before it serves."""

    def __init__(self, record: Record) -> None:
        config = uvicorn.Config(_app(record), ws="none", lifespan="off", log_config=None)
        self._server = uvicorn.Server(config)
        self._listener = socket.create_server((_LOOPBACK, 0))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()

    def address(self, **place: int | None) -> str:
        """Of a `game`, `deal` and `move`."""
        query = urlencode({name: number for name, number in place.items() if number})
        return f"http://{_LOOPBACK}:{self._listener.getsockname()[1]}/?{query}".removesuffix("?")

    def serve(self) -> None:
        """Until Ctrl-C."""
        with suppress(KeyboardInterrupt):
            self._server.run([self._listener])


def _app(record: Record) -> ASGIApp:
    match, deals = as_watched(record), Deals()

    async def page(request: Request) -> Response:
        data = {**matches.replay_of(match), "has_record": False}
        return rendering.html(request, "replay.html", data, alone=True)

    async def deal(request: Request) -> Response:
        spot = Spot(**request.path_params)
        return rendering.json_response(await deals.get(match, spot, open_hands=True))

    async def explain(_: Request, error: Exception) -> Response:
        if isinstance(error, GameError):
            return rendering.json_response({"error": str(error)}, 424)
        return PlainTextResponse(str(error), 404)

    app = Starlette(
        routes=[
            Route("/", page),
            Route(f"{API}/matches/{LOCAL_MATCH}/replay/{matches.SPOT}", deal),
            STATIC,
        ],
        # A site in the same browser could otherwise read it, by giving its own name our address.
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[_LOOPBACK, "localhost"])],
        exception_handlers=dict.fromkeys((NotFound, GameError), explain),
    )
    return with_headers(app)
