"""Leagues, and the bots that have entered each."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress

from arena.store.database import Command, key
from arena.store.part import Dump
from arena.store.registry import Registry
from arena.store.values import League


class Leagues(Registry[League]):
    kind = "league"
    value_type = League

    async def add(self, league: League) -> None:
        await self._add(league)

    async def entrants(self, league: League) -> list[str]:
        """In the order of their registration."""
        return sorted(await self._database.call("SMEMBERS", entrants_key(league.id)), key=int)

    async def entered_by(self, bot: str) -> list[League]:
        leagues = await self.all()
        asked = [("SISMEMBER", entrants_key(league.id), bot) for league in leagues]
        return list(compress(leagues, await self._database.together(asked)))

    async def enter(self, league: League, bots: Collection[str]) -> None:
        await self._database.call("SADD", entrants_key(league.id), *bots)

    async def withdraw(self, league: League, bots: Collection[str]) -> None:
        await self._database.call("SREM", entrants_key(league.id), *bots)

    def dump_entrants(self) -> Dump:
        return Dump([[("HKEYS", self._values), ("SMEMBERS", entrants_key("%s"))]], dict)

    def restore_entrants(self, entrants: Mapping[str, Sequence[str]]) -> Iterator[Command]:
        for league, bots in entrants.items():
            yield from (("SADD", entrants_key(league), bot) for bot in bots)


def entrants_key(league: str) -> str:
    return key("league", league, "entrants")
