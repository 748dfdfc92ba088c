"""A visitor's own tokens, and signing out everywhere."""

import shlex

from arena.dashboard.forms import Done, Sent, form
from arena.dashboard.notices import Notice
from arena.dashboard.pages import page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.errors import NotFound, Refused
from arena.service import site
from arena.service.access import require_token
from arena.service.people import accounts, tokens
from arena.store import Store
from arena.store.tokens import HeldToken
from arena.v1.owners_pb2 import Holder
from arena.wire.plain import plain


@page("/account", "account.html", personal=True)
async def account_page(visit: Visit) -> Data:
    store, caller, account = visit.store, require_token(visit.caller), await visit.account()
    session = await store.sessions.get(visit.credential)
    return {
        "holder": plain((await tokens.describe(store, caller)).holder),
        "email": account.email if account else "",
        "places": len(await accounts.places(store, account)) if account else 1,
        "tokens": [
            {
                "id": _id(token),
                "label": token.note.label,
                "made": token.note.made,
                "in_data_folder": token.in_data_folder,
                "of_this_browser": bool(session and session.token == token.hash),
            }
            for token in await store.tokens.held_by(caller)
        ],
    }


@form("/account/tokens", account_page, call="CreateToken", by=require_token)
async def make_token(sent: Sent) -> Done:
    made = await tokens.create(
        sent.store, sent.caller, Holder(), sent.credential, sent.text("label")
    )
    text = "Run this on your machine. Copy it now, as your list will not show the token."
    return Done(await token_notice(sent.store, text, made.token))


@form("/account/revoke", account_page, call="RevokeTokens", by=require_token)
async def revoke_token(sent: Sent) -> Done:
    held = {_id(token): token for token in await sent.store.tokens.held_by(sent.caller)}
    if not (token := held.get(sent.text("key"))):
        raise NotFound("you have no such token: it may have been revoked already")
    if len(held) == 1 and not await sent.visit.account():
        raise Refused("that is your only way in: make another token first")
    await sent.store.tokens.revoke_one(sent.caller, token)
    return Done("That token is revoked.")


@form("/account/sign-out", account_page, by=require_token)
async def sign_out_everywhere(sent: Sent) -> Done:
    account = await sent.visit.account()
    places = await accounts.places(sent.store, account) if account else []
    await sent.store.sessions.close_all({sent.caller, *(place.caller for place in places)})
    return Done(to="/sign-in", session="")


async def token_notice(store: Store, text: str, token: str) -> Notice:
    url = await site.login_url(store) or "URL"
    return Notice(text, secret=shlex.join(["arena", "login", "--token", token, url]))


def _id(token: HeldToken) -> str:
    return token.hash[:16]


FORMS = [make_token, revoke_token, sign_out_everywhere]
ROUTES = account_page.routes()
