"""Becoming an owner: with a token to keep, or with an account at the operator's provider."""

import msgspec

from arena.dashboard.account import token_notice
from arena.dashboard.forms import Done, Sent, anyone, form
from arena.dashboard.pages import page
from arena.dashboard.rendering import Data
from arena.dashboard.signing_in import close_session, open_session
from arena.dashboard.visits import Visit
from arena.errors import Forbidden
from arena.service.people import owners
from arena.store import Caller, Store
from arena.store.values import Account

PATH = "/sign-up"


async def keep_account(store: Store, secret: str, account: Account) -> None:
    """While it has no place, its browser has this secret where it would have a session."""
    await store.sessions.seal(f"account {secret}", msgspec.json.encode(account))


async def _kept_account(visit: Visit) -> Account | None:
    kept = await visit.store.sessions.unseal(f"account {visit.credential}")
    return msgspec.json.decode(kept, type=Account) if kept else None


@page(PATH, "sign_up.html")
async def sign_up_page(visit: Visit) -> Data:
    account = await _kept_account(visit)
    return {
        "registration": (await visit.store.owners.registration()).mode,
        "code": visit.query.get("code", ""),
        "provider": visit.provider,
        "email": account.email if account else "",
    }


@form(PATH, sign_up_page, call="SignUp", by=anyone)
async def sign_up(sent: Sent) -> Done:
    store, account = sent.whole_store, await _kept_account(sent.visit)
    if sent.ticked("with_account") and not account:
        raise Forbidden("that took too long: sign in with your account again")
    made, token = await owners.sign_up(
        store, sent.text("name"), sent.text("code"), sent.host, account
    )
    owner = Caller("owner", owner=(await store.owners.named(made.name)).id)
    await close_session(sent.request)
    session = await open_session(store, owner, token, account)
    if account:
        return Done(f"Welcome, {made.name}.", "/my", session)
    welcome = f"Welcome, {made.name}. Keep a copy of this line: its token signs you in again."
    return Done(await token_notice(store, welcome, token), "/my", session)


FORMS = [sign_up]
ROUTES = sign_up_page.routes()
