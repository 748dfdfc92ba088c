"""Registering bots, and noting what they say of themselves."""

from collections.abc import Iterable

from msgspec.structs import replace

from arena.names import check_name
from arena.rules import GAMES, game_named
from arena.service.access import new_token
from arena.service.floor import online
from arena.service.leagues import MAIN
from arena.store import Bot, Store
from arena.v1 import bots_pb2

UNLABELLED = "unlabelled"


async def register(
    store: Store, name: str, games: Iterable[str] = (), token: str = ""
) -> bots_pb2.RegisterBotResponse:
    name, games, token = check_name(name), _known(games), token or new_token()
    bot = Bot(await store.bots.new_id(name), name, games)
    await store.bots.add(bot, token, [await store.leagues.named(MAIN)])
    return bots_pb2.RegisterBotResponse(name=name, token=token)


async def introduce(store: Store, id: str, version: str, games: Iterable[str]) -> Bot:
    """Note the version with which a bot has connected, and the games that it plays."""
    version, games = check_name(version or UNLABELLED, "version"), _known(games)
    return await store.bots.update(id, lambda bot: replace(bot, version=version, games=games))


async def list_all(store: Store) -> list[bots_pb2.Bot]:
    connected = online(await store.referees.live())
    return [
        bots_pb2.Bot(
            name=bot.name, games=bot.games, online=bot.id in connected, version=bot.version
        )
        for bot in await store.bots.all()
    ]


def _known(games: Iterable[str]) -> tuple[str, ...]:
    chosen = {game_named(game).name for game in games}
    return tuple(game for game in GAMES if game in chosen)
