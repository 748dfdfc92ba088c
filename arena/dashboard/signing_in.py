"""Signing in and out. The cookie holds the token itself, so the dashboard has nothing to write."""

import re
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from arena.dashboard import rendering
from arena.dashboard.visits import COOKIE, caller_of, identify, site_of
from arena.errors import Forbidden, OverLimit, Unauthenticated

_FORM_BYTES = 4096
_COOKIE_SECONDS = 30 * 24 * 60 * 60
_OUR_PATH = re.compile(r"(/[\w%~-]+)+", re.ASCII)


async def _form(request: Request) -> Response:
    await caller_of(request)
    return _show(request, request.query_params.get("next", ""))


async def _sign_in(request: Request) -> Response:
    form = await _posted(request)
    token, then = form.get("token", "").strip(), form.get("next", "")
    try:
        if not await identify(site_of(request).store, token):
            return _show(request, then, "paste a token first", 401)
    except Unauthenticated as refusal:
        return _show(request, then, str(refusal), 401)
    response = RedirectResponse(_ours(then), 303)
    secure = "https" in (request.url.scheme, request.headers.get("origin", "").partition(":")[0])
    response.set_cookie(
        COOKIE, token, _COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax"
    )
    return response


async def _sign_out(request: Request) -> Response:
    await _posted(request)
    response = RedirectResponse("/", 303)
    response.delete_cookie(COOKIE, httponly=True)
    return response


def _show(request: Request, then: str, refusal: str = "", status: int = 200) -> Response:
    data = {"next": _ours(then), "refusal": refusal}
    return rendering.html(request, "sign_in.html", data, status)


def _ours(path: str) -> str:
    return path if _OUR_PATH.fullmatch(path) else "/"


async def _posted(request: Request) -> dict[str, str]:
    if _from_elsewhere(request):
        raise Forbidden("that form was sent from another site")
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > _FORM_BYTES:
                raise OverLimit(f"a form holds at most {_FORM_BYTES:,} bytes")
    except ClientDisconnect:
        raise HTTPException(400, "that form was cut short") from None
    return dict(parse_qsl(body.decode(errors="replace")))


def _from_elsewhere(request: Request) -> bool:
    # Browsers send the first only over TLS or to this machine. It needs no help from a proxy.
    if site := request.headers.get("sec-fetch-site"):
        return site != "same-origin"
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


ROUTES = [
    Route("/sign-in", _form),
    Route("/sign-in", _sign_in, methods=["POST"]),
    Route("/sign-out", _sign_out, methods=["POST"]),
]
