"""Bots, and whose they are."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from arena.limits import limits
from arena.names import fold
from arena.store.database import Command, key
from arena.store.leagues import entrants_key
from arena.store.part import Transaction
from arena.store.registry import Registry
from arena.store.tokens import add_token
from arena.store.values import Bot, Caller, League, real_id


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
                self._write(replace(bot, name=name)),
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
