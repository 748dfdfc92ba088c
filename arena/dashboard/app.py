"""The application: its routes, its headers, and what a visitor is told when a page fails."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.dashboard import (
    account,
    bots,
    front,
    leagues,
    manage,
    manual,
    matches,
    metrics,
    my,
    notices,
    openid,
    practice,
    rendering,
    reviews,
    seasons,
    signing_in,
    signing_up,
    site_settings,
)
from arena.dashboard.pages import API, EVENTS
from arena.dashboard.visits import Site, caller_of, site_of
from arena.errors import ArenaError
from arena.settings import DataFolder
from arena.store import Store
from arena.store.upload_folder import UploadFolder

if TYPE_CHECKING:
    from arena.dashboard.provider import Provider

FORMS = [
    *practice.FORMS,
    *manage.FORMS,
    *signing_in.FORMS,
    *signing_up.FORMS,
    *openid.FORMS,
    *account.FORMS,
    *site_settings.FORMS,
    *my.FORMS,
]

STATIC = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))


def create_app(
    store: Store,
    stopping: Callable[[], bool],
    beat: float = 1.0,
    folder: UploadFolder | None = None,
    provider: "Provider | None" = None,
) -> ASGIApp:
    """Open pages are brought up to date at most every `beat` seconds, until `stopping`."""

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with store:
            yield

    app = Starlette(
        routes=[
            *front.ROUTES,
            *leagues.ROUTES,
            *manage.ROUTES,
            *seasons.ROUTES,
            *bots.ROUTES,
            *practice.ROUTES,  # Before those of matches, whose pattern its replays fit.
            *matches.ROUTES,
            *reviews.ROUTES,
            *my.ROUTES,
            *signing_in.ROUTES,
            *signing_up.ROUTES,
            *openid.ROUTES,
            *account.ROUTES,
            *site_settings.ROUTES,
            *manual.ROUTES,
            *metrics.ROUTES,
            *notices.ROUTES,
            *(route for form in FORMS for route in form.routes()),
            STATIC,
        ],
        middleware=[Middleware(GZipMiddleware, compresslevel=3)],
        exception_handlers=dict.fromkeys((ArenaError, HTTPException, Exception), explain),
        lifespan=lifespan,
    )
    folder = folder or UploadFolder(DataFolder.find().uploads)
    app.state.site = Site(store, folder, beat, stopping, provider)
    return with_headers(app)


POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def with_headers(app: ASGIApp) -> ASGIApp:
    """It goes round the whole app: Starlette answers a crash from outside its own middleware."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = POLICY
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                # A file is revalidated each time, so that no old script outlives an upgrade.
                headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        await app(scope, receive, send_with_headers)

    return serve


_REASONS = {
    # One for all, so that a private league cannot be told from one that does not exist.
    404: "there is nothing at this address, or nothing that you may see",
    405: "that cannot be done at this address",
    500: "the dashboard failed, and its log says why",
    # The error may name Redis's address, which is not for the public.
    503: "the arena cannot read its store",
}


async def explain(request: Request, error: Exception) -> Response:
    status = rendering.status_of(error)
    reason = _REASONS.get(status, str(error))
    if request.url.path.startswith((f"{API}/", f"{EVENTS}/", "/metrics")):
        response = rendering.json_response({"error": reason}, status)
    elif status == 401 and "authorization" not in request.headers:
        # The address of a form leads back to its page.
        return RedirectResponse(
            f"/sign-in?{urlencode({'next': rendering.address_of(request)})}", 303
        )
    else:
        if status < 500:  # No page may have been reached, to read these.
            with suppress(ArenaError):
                await site_of(request).read_details()
                await caller_of(request)
        data = {"status": status, "title": HTTPStatus(status).phrase, "reason": reason}
        data["retries"] = status == 503 and request.method == "GET"
        response = rendering.html(request, "error.html", data, status)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
