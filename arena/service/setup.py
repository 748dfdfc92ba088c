"""Making a store ready for use. All of it can be done again and again."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import structlog

from arena.errors import AlreadyExists, Unavailable
from arena.games.registry import DEFAULT_GAME, find_game
from arena.service import bots as bot_service
from arena.service import leagues
from arena.service.access import ORGANISER, new_token
from arena.service.people import actions
from arena.store import Caller, Store
from arena.store.courses import DEFAULT

log = structlog.get_logger()


async def open_store(store: Store) -> list[str]:
    """Check the server and the format, and make `main` and the default course. Returns warnings."""
    health = await store.health()
    await store.check_format()
    with suppress(AlreadyExists):
        await leagues.create(store, leagues.MAIN, find_game(DEFAULT_GAME))
    if not await store.courses.find(DEFAULT.name):
        await store.courses.add(DEFAULT)
    return health.warnings


async def wait_for_store(store: Store) -> None:
    """Open the store as soon as Redis answers."""
    for tries in count():
        try:
            for warning in await open_store(store):
                log.warning(warning)
        except Unavailable as error:
            if not tries:
                log.warning("waiting for the store", reason=str(error))
            await asyncio.sleep(0.25)
        else:
            return


async def appoint_organiser(store: Store) -> str:
    """Open the store, and return a new token that it accepts as the organiser's."""
    await open_store(store)
    async with actions.logged(store, "arena token organiser"):
        await store.tokens.add(token := new_token(), ORGANISER)
    return token


async def enrol_sample(store: Store, name: str, token: str) -> Caller | None:
    """Register a sample bot if it is new. None if it is retired, uploaded, or an owner's."""
    with suppress(AlreadyExists):
        await bot_service.register(store, name, token=token)
    bot = await store.bots.named(name)
    if bot.owner or bot.retired or await store.uploads.current_of(bot.id):
        return None
    return Caller("bot", bot.id)


class Prepared(NamedTuple):
    warnings: list[str]
    revoked: set[str]
    """The tokens that were not accepted."""
    bots: list[str]
    """Those that may connect: not one that is retired, uploaded, or an owner's."""


def prepare(redis_url: str, *, organiser_token: str, bots: Mapping[str, str]) -> Prepared:
    """Open the store, and have it accept the tokens that `arena up` keeps, in place of the last."""

    async def run() -> Prepared:
        async with Store.at(redis_url) as store:
            warnings = await open_store(store)
            holders, playing = {organiser_token: ORGANISER}, []
            for name, token in bots.items():
                if holder := await enrol_sample(store, name, token):
                    holders[token] = holder
                    playing.append(name)
            revoked = {
                token
                for token, holder in holders.items()
                if not await store.tokens.keep(token, holder)
            }
            return Prepared(warnings, revoked, playing)

    return asyncio.run(run())
