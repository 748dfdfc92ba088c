"""Who is who: tokens, bots, and the leagues that they have entered."""

from collections.abc import Collection, Iterable
from hashlib import sha256

import msgspec

from arena.store.database import Command, Database, key
from arena.store.registry import Registry
from arena.store.values import Bot, Caller, League


class Tokens:
    """Only hashes are kept. A token is 256 random bits, so a quick hash is enough."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, token: str, caller: Caller) -> None:
        await self._database.call(*_add_token(token, caller))

    async def caller(self, token: str) -> Caller | None:
        stored = await self._database.call("HGET", key("tokens"), _hashed(token))
        return msgspec.json.decode(stored, type=Caller) if stored else None


class Bots(Registry[Bot]):
    kind = "bot"
    value_type = Bot

    async def add(self, bot: Bot, token: str, leagues: Iterable[League]) -> None:
        entries = [("SADD", _entrants(league), bot.id) for league in leagues]
        await self._add(bot, _add_token(token, Caller("bot", bot.id)), *entries)


class Leagues(Registry[League]):
    kind = "league"
    value_type = League

    async def add(self, league: League) -> None:
        await self._add(league)

    async def entrants(self, league: League) -> list[str]:
        """In the order of their registration."""
        return sorted(await self._database.call("SMEMBERS", _entrants(league)), key=int)

    async def enter(self, league: League, bots: Collection[str]) -> None:
        await self._database.call("SADD", _entrants(league), *bots)

    async def withdraw(self, league: League, bots: Collection[str]) -> None:
        await self._database.call("SREM", _entrants(league), *bots)


def _entrants(league: League) -> str:
    return key("league", league.id, "entrants")


def _add_token(token: str, caller: Caller) -> Command:
    return "HSET", key("tokens"), _hashed(token), msgspec.json.encode(caller).decode()


def _hashed(token: str) -> str:
    return sha256(token.encode()).hexdigest()
