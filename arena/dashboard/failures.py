"""What a visitor is told when a page cannot be given."""

from contextlib import suppress
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from arena.dashboard import rendering
from arena.dashboard.pages import API, EVENTS
from arena.dashboard.visits import caller_of
from arena.errors import (
    ArenaError,
    Forbidden,
    NotFound,
    OverLimit,
    Unauthenticated,
)

_STATUSES = {NotFound: 404, Unauthenticated: 401, Forbidden: 403, OverLimit: 413}
_SAYINGS = {
    # One for all, so that a private league cannot be told from one that does not exist.
    404: "there is nothing at this address, or nothing that you may see",
    405: "the dashboard only reads",
    500: "the dashboard failed, and its log says why",
    # The error may name Redis's address, which is not for the public.
    503: "the arena cannot read its store",
}


async def explain(request: Request, error: Exception) -> Response:
    status = _status(error)
    reason = _SAYINGS.get(status, str(error))
    if request.url.path.startswith((f"{API}/", f"{EVENTS}/", "/metrics")):
        response = rendering.json_response(rendering.json({"error": reason}), status)
    else:
        if isinstance(error, HTTPException):  # No page was reached, to ask who is signed in.
            with suppress(ArenaError):
                await caller_of(request)
        data = {"status": status, "title": HTTPStatus(status).phrase, "reason": reason}
        response = rendering.html(request, "error.html", data, status)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _status(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.status_code
    known = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return next(known, 503 if isinstance(error, ArenaError) else 500)
