"""Tokens, and what each may do."""

import re
import secrets

from arena.errors import Forbidden, InvalidInput, Unauthenticated, quoted
from arena.names import fold
from arena.store import Bot, Caller, Store
from arena.store.runners import TICKET_PREFIX

ORGANISER = Caller("organiser")
TOKEN_PREFIX = "arena_"

_CODE_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"
"""None that is mistaken for another on a whiteboard. A code's 16 are 79 bits."""
_WHOSE = {
    "organiser": "the organiser's",
    "assistant": "an assistant's",
    "owner": "an owner's",
    "bot": "a bot's",
}


def new_token() -> str:
    return TOKEN_PREFIX + secrets.token_urlsafe(32)


def new_code() -> str:
    """A secret that people read out and type."""
    return "-".join("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in range(4))


def plain_code(code: str) -> str:
    return re.sub(r"\W", "", fold(code))


async def identify(store: Store, token: str) -> Caller | None:
    """Whose the token is; None if there is no token."""
    if not token:
        return None
    look_up = store.runners.bearer if token.startswith(TICKET_PREFIX) else store.tokens.caller
    if caller := await look_up(token):
        return caller
    raise Unauthenticated(
        "this arena does not know that token, or has revoked it: check ARENA_TOKEN, or log in again"
    )


def require_token(caller: Caller | None) -> Caller:
    if caller is None:
        raise Unauthenticated("this needs a token: set ARENA_TOKEN, or use `arena login`")
    if caller.role == "ticket":
        raise Forbidden("a runner's ticket is good only for play")
    return caller


def require_player(caller: Caller | None) -> Caller:
    """A bot's own token, or a runner's ticket for it. No other check accepts a ticket."""
    if caller and caller.role == "ticket":
        return caller
    if (caller := require_token(caller)).role != "bot":
        whose = _WHOSE[caller.role]
        raise Forbidden(f"this needs a bot's token in ARENA_TOKEN, and that one is {whose}")
    return caller


def require_organiser(caller: Caller | None) -> None:
    require_role(caller, ["organiser"], "the organiser may do this")


def require_staff(caller: Caller | None) -> Caller:
    """The organiser, or an assistant of any course: see `store_run_by` for which."""
    roles = ["organiser", "assistant"]
    return require_role(caller, roles, "the organiser or an assistant may do this")


def require_role(caller: Caller | None, roles: list[str], who_may: str) -> Caller:
    if (caller := require_token(caller)).role not in roles:
        raise Forbidden(f"only {who_may}, and that token is {_WHOSE[caller.role]}")
    return caller


def require_manager(caller: Caller | None, bot: Bot) -> Caller:
    """The organiser, an assistant of the bot's course, its owner, or the bot itself."""
    caller = require_token(caller)
    if caller.role == "assistant" and caller.course != bot.course:
        raise Forbidden(f"{quoted(bot.name)} is not a bot of your course")
    if caller.role == "owner" and caller.owner != bot.owner:
        raise Forbidden(f"{quoted(bot.name)} is not one of your bots")
    if caller.role == "bot" and caller.bot != bot.id:
        raise Forbidden(f"a bot's token cannot act for another bot, such as {quoted(bot.name)}")
    return caller


def may_manage(caller: Caller | None, bot: Bot) -> bool:
    try:
        require_manager(caller, bot)
    except (Unauthenticated, Forbidden):
        return False
    return True


async def managed_bot(store: Store, caller: Caller, name: str = "") -> Bot:
    """The bot of that name, if the caller may manage it. With none, the caller's only bot."""
    bots = await managed_bots(store, caller, name) if name or not caller.is_staff else []
    if len(bots) != 1:
        raise InvalidInput("name the bot: only a bot, or an owner of just one, can leave that out")
    return bots[0]


async def managed_bots(store: Store, caller: Caller, name: str = "") -> list[Bot]:
    """The bot of that name, if the caller may manage it. With none, all the caller's own."""
    if name:
        require_manager(caller, bot := await store.bots.named(name))
        return [bot]
    if caller.is_staff:
        raise InvalidInput(f"the {caller.role}'s token is no one bot's: name the bot")
    if caller.role == "bot":
        return [await store.bots.get(caller.bot)]
    return [bot for bot in await store.bots.of_owner(caller.owner) if not bot.retired]


def require_in_play(bot: Bot) -> None:
    if bot.retired:
        raise Forbidden(f"{quoted(bot.name)} has been retired")
