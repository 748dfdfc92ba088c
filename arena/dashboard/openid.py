"""Signing in through the operator's provider, and choosing among the places of one's account.

It begins at a link and not at a form, since the policy lets no form lead to another site.
"""

import hmac
import secrets
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlencode

import structlog
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from arena.dashboard import rendering, signing_up
from arena.dashboard.forms import Done, Sent, form, host_of, keep_session
from arena.dashboard.pages import page
from arena.dashboard.rendering import Data
from arena.dashboard.signing_in import close_session, local_address, open_session, sign_in_page
from arena.dashboard.visits import Visit, address_for_links, site_of
from arena.errors import ArenaError, Forbidden, NotFound, Unavailable
from arena.service.access import require_token
from arena.service.people import accounts
from arena.service.people.accounts import Place
from arena.store.tokens import holder_of
from arena.store.values import Account

if TYPE_CHECKING:
    from arena.dashboard.provider import Provider

log = structlog.get_logger()

CALLBACK = "/sign-in/callback"
_ATTEMPT, _ATTEMPT_SECONDS = "arena_signing_in", 15 * 60
"""The cookie that ties the provider's answer to the browser that asked."""


def _step(path: str, take: Callable[[Request, "Provider", str], Awaitable[Response]]) -> Route:
    """One that fails says why on the sign-in page."""

    async def endpoint(request: Request) -> Response:
        if not (provider := (site := site_of(request)).provider):
            raise NotFound
        site.calls.count_call(host_of(request))
        callback = await address_for_links(request) + CALLBACK
        try:
            return await take(request, provider, callback)
        except ArenaError as error:
            reason = str(error)
            if isinstance(error, Unavailable):
                log.warning("signing in through the provider failed", reason=reason)
                reason = f"signing in with {provider.label} failed: tell the organiser"
            request.state.refused = rendering.Refusal(reason, {})
            return await sign_in_page.show(request, rendering.status_of(error))

    return Route(path, endpoint)


async def _leave(request: Request, provider: "Provider", callback: str) -> Response:
    attempt = await provider.begin(callback)
    response = RedirectResponse(attempt.pop("url"), 303)
    kept = urlencode(attempt | {"next": local_address(request.query_params.get("next", ""))})
    secure = callback.startswith("https:")
    response.set_cookie(
        _ATTEMPT, kept, _ATTEMPT_SECONDS, path=CALLBACK, secure=secure, httponly=True
    )
    return response


async def _return(request: Request, provider: "Provider", callback: str) -> Response:
    kept, answer = dict(parse_qsl(request.cookies.get(_ATTEMPT, ""))), request.query_params
    if answer.get("error") == "access_denied":
        raise Forbidden(f"{provider.label} did not sign you in")
    whole = kept.keys() >= {"state", "nonce", "code_verifier", "next"}
    if not (
        whole and hmac.compare_digest(kept["state"].encode(), answer.get("state", "").encode())
    ):
        raise Forbidden("that sign-in took too long, or began in another browser: try again")
    if "code" not in answer:
        raise Unavailable(f"the provider answered {answer.get('error', '')[:100]!r}")
    account = await provider.account(callback, answer["code"], kept["nonce"], kept["code_verifier"])
    session, to = await _admit(request, account, local_address(kept["next"]))
    await close_session(request)
    response = RedirectResponse(to, 303)
    response.delete_cookie(_ATTEMPT, CALLBACK)
    keep_session(request, response, session)
    return response


async def _admit(request: Request, account: Account, to: str) -> tuple[str, str]:
    """The browser's session, and where it goes."""
    store, to_sign_up = site_of(request).store, to.startswith(signing_up.PATH)
    if not (places := await accounts.places(store, account)):
        await signing_up.keep_account(store, secret := secrets.token_urlsafe(32), account)
        return secret, to if to_sign_up else signing_up.PATH
    to = "/my" if to_sign_up or to == "/" else to
    session = await open_session(store, places[0].caller, account=account)
    return session, f"/choose?{urlencode({'next': to})}" if places[1:] else to


async def _places_of(visit: Visit) -> list[Place]:
    """There are none for a token or its session, which must never lead to another course."""
    account = await visit.account()
    return await accounts.places(visit.store, account) if account else []


@page("/choose", "choose.html", personal=True)
async def choose_page(visit: Visit) -> Data:
    return {
        "next": local_address(visit.query.get("next", "/my")),
        "places": [
            {"id": holder_of(place.caller), "course": place.course, "closed": place.closed}
            for place in await _places_of(visit)
        ],
    }


@form("/choose", choose_page, by=require_token)
async def choose(sent: Sent) -> Done:
    callers = {holder_of(place.caller): place.caller for place in await _places_of(sent.visit)}
    if not (caller := callers.get(sent.text("key"))):
        raise Forbidden("that is none of your courses")
    session = await open_session(sent.whole_store, caller, account=await sent.visit.account())
    await close_session(sent.request)
    return Done(to=local_address(sent.text("next")), session=session)


FORMS = [choose]
ROUTES = [_step("/sign-in/provider", _leave), _step(CALLBACK, _return), *choose_page.routes()]
