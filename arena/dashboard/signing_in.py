"""Signing in with a token, and out. The browser is given a session, and never keeps the token."""

import re
import secrets

from arena.dashboard.forms import Done, Sent, anyone, form
from arena.dashboard.pages import page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import COOKIE, Visit, identify
from arena.errors import Unauthenticated
from arena.store import Caller, Store

_OUR_ADDRESS = re.compile(r"(/|(/[\w%~-]+)+)(\?[\w%~&=+.,:-]*)?", re.ASCII)


@page("/sign-in", "sign_in.html")
async def sign_in_page(visit: Visit) -> Data:
    return {"next": ours(visit.query.get("next", ""))}


@form("/sign-in", sign_in_page, call="", by=anyone, logged=False)
async def sign_in(sent: Sent) -> Done:
    if not (caller := await identify(sent.whole_store, token := sent.text("token"))):
        raise Unauthenticated("paste a token first")
    await _close_session(sent)
    session = await open_session(sent.whole_store, caller, token)
    return Done(to=ours(sent.text("next")), session=session)


@form("/sign-out", sign_in_page, call="", by=anyone, logged=False)
async def sign_out(sent: Sent) -> Done:
    await _close_session(sent)
    return Done(to="/", session="")


async def open_session(store: Store, caller: Caller, token: str = "") -> str:
    """It ends with the `token`, if it comes from one, and whenever the caller's are revoked."""
    await store.sessions.open(session := secrets.token_urlsafe(32), caller, token)
    return session


def ours(address: str) -> str:
    """So that no link to our sign-in can lead on to another site."""
    return address if _OUR_ADDRESS.fullmatch(address) else "/"


async def _close_session(sent: Sent) -> None:
    if sent.visit.caller and (session := sent.request.cookies.get(COOKIE)):
        await sent.whole_store.sessions.close(session)


FORMS = [sign_in, sign_out]
ROUTES = sign_in_page.routes()
