"""Leagues, and the bots that have entered them."""

from collections.abc import Collection
from itertools import compress

from arena.store.database import key
from arena.store.registry import Registry
from arena.store.values import League


class Leagues(Registry[League]):
    kind = "league"
    value_type = League

    async def add(self, league: League) -> None:
        await self._add(league)

    async def entrants(self, league: League) -> list[str]:
        """In the order of their registration."""
        return sorted(await self._database.call("SMEMBERS", entrants_key(league)), key=int)

    async def entered_by(self, bot: str) -> list[League]:
        leagues = await self.all()
        asked = [("SISMEMBER", entrants_key(league), bot) for league in leagues]
        return list(compress(leagues, await self._database.together(asked)))

    async def enter(self, league: League, bots: Collection[str]) -> None:
        await self._database.call("SADD", entrants_key(league), *bots)

    async def withdraw(self, league: League, bots: Collection[str]) -> None:
        await self._database.call("SREM", entrants_key(league), *bots)


def entrants_key(league: League) -> str:
    return key("league", league.id, "entrants")
