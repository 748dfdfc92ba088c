"""Signing in with a token, and out. The browser is given a session, and never keeps the token."""

import re
import secrets

from starlette.requests import Request

from arena.dashboard.forms import Done, Sent, anyone, form
from arena.dashboard.pages import page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import COOKIE, Visit, identify, site_of
from arena.errors import Unauthenticated
from arena.service.access import TOKEN_PREFIX
from arena.store import Caller, Store
from arena.store.values import Account

_LOCAL_ADDRESS = re.compile(r"(/|(/[\w%~-]+)+)(\?[\w%~&=+.,:*/@-]*)?", re.ASCII)
_TOKEN = re.compile(TOKEN_PREFIX + r"[\w-]{43}(?![\w-])", re.ASCII)


@page("/sign-in", "sign_in.html")
async def sign_in_page(visit: Visit) -> Data:
    return {
        "next": local_address(visit.query.get("next", "")),
        "provider": visit.provider,
        "registration": (await visit.store.owners.registration()).mode,
    }


@form("/sign-in", sign_in_page, by=anyone)
async def sign_in(sent: Sent) -> Done:
    # People paste their whole link, or their `arena login` line.
    token = found[0] if (found := _TOKEN.search(sent.text("token"))) else sent.text("token")
    if not (caller := await identify(sent.whole_store, token)):
        raise Unauthenticated("paste a token first")
    await close_session(sent.request)
    session = await open_session(sent.whole_store, caller, token)
    return Done(to=local_address(sent.text("next")), session=session)


@form("/sign-out", sign_in_page, by=anyone)
async def sign_out(sent: Sent) -> Done:
    await close_session(sent.request)
    return Done(to="/", session="")


async def open_session(
    store: Store, caller: Caller, token: str = "", account: Account | None = None
) -> str:
    """It ends with the `token`, if it comes from one, and whenever the caller's are revoked."""
    await store.sessions.open(session := secrets.token_urlsafe(32), caller, token, account)
    return session


async def close_session(request: Request) -> None:
    if session := request.cookies.get(COOKIE):
        await site_of(request).store.sessions.close(session)


def local_address(address: str) -> str:
    """So that no link to our sign-in can lead on to another site."""
    return address if _LOCAL_ADDRESS.fullmatch(address) else "/"


FORMS = [sign_in, sign_out]
ROUTES = sign_in_page.routes()
