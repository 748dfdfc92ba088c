"""Tokens, and what each may do."""

import secrets

from arena.errors import Forbidden, Unauthenticated
from arena.store import Caller, Store

ORGANISER = Caller("organiser")


def new_token() -> str:
    return f"arena_{secrets.token_urlsafe(32)}"


async def identify(store: Store, token: str) -> Caller | None:
    """Whose the token is; None if there is no token."""
    if not token:
        return None
    if caller := await store.tokens.caller(token):
        return caller
    raise Unauthenticated("this arena does not know that token: check ARENA_TOKEN")


def require_token(caller: Caller | None) -> Caller:
    if caller is None:
        raise Unauthenticated("this needs a token: set ARENA_TOKEN")
    return caller


def require_organiser(caller: Caller | None) -> None:
    if require_token(caller) != ORGANISER:
        raise Forbidden("only the organiser may do this, and that token is a bot's")


def require_bot(caller: Caller | None) -> str:
    """The id of the calling bot."""
    if bot := require_token(caller).bot:
        return bot
    raise Forbidden("this needs a bot's token in ARENA_TOKEN, and that one is the organiser's")
