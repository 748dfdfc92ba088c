"""Bots, whose they are, and the leagues that they have entered."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress

import msgspec
from msgspec.structs import replace

from arena.limits import limits
from arena.names import fold
from arena.store.database import Command, key
from arena.store.part import Dump, Transaction
from arena.store.registry import Registry
from arena.store.tokens import add_token
from arena.store.values import Bot, Caller, League, real_id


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


class Bots(Registry[Bot]):
    kind = "bot"
    value_type = Bot

    async def add(self, bot: Bot, token: str, leagues: Iterable[League], quota: int = 0) -> bool:
        """Returns False if the bot has an owner, whose `quota` is used up."""
        commands = add_token(token, Caller("bot", bot.id))
        commands += [("SADD", entrants_key(league.id), bot.id) for league in leagues]
        if not bot.owner:
            return await self._add(bot, *commands)
        # Only so many retired bots are free of the quota.
        retired = sum(each.retired for each in await self.of_owner(bot.owner))
        most, owned = quota + min(retired, limits().retired_bots), key("owner", bot.owner, "bots")
        return await self._add(
            bot, *commands, ("SADD", owned, bot.id), limit=(most, "SCARD", owned)
        )

    async def get_many(self, ids: Iterable[str]) -> list[Bot]:
        """A stand-in is its bot, with its version after the name."""
        wanted = list(ids)
        bots = await super().get_many(map(real_id, wanted))
        for at, (id, bot) in enumerate(zip(wanted, bots, strict=True)):
            if id != bot.id:
                version = id.partition("@")[2]
                bots[at] = replace(bot, id=id, name=f"{bot.name}@{version}", version=version)
        return bots

    async def rename(self, id: str, name: str) -> None:
        while True:
            change = Transaction(self._database)
            bot = self._decode(await change.read("HGET", self._values, id))
            if await change.read("HGET", self._names, fold(name)) not in (None, id):
                raise self._taken(name)
            change.writes += [
                ("HDEL", self._names, fold(bot.name)),
                ("HSET", self._names, fold(name), id),
                ("HSET", self._values, id, msgspec.json.encode(replace(bot, name=name))),
            ]
            if await change.commit():
                return

    async def of_owner(self, owner: str) -> list[Bot]:
        """Oldest first, with those that are retired."""
        ids = await self._database.call("SMEMBERS", key("owner", owner, "bots"))
        return await self.get_many(sorted(ids, key=int))

    def restore(self, values: Sequence[Bot]) -> Iterator[Command]:
        yield from super().restore(values)
        for bot in values:
            if bot.owner:
                yield "SADD", key("owner", bot.owner, "bots"), bot.id
