"""Bots, and whose they are."""

from collections.abc import Iterable

from arena.limits import limits
from arena.store.database import key
from arena.store.leagues import entrants_key
from arena.store.registry import Registry
from arena.store.tokens import add_token
from arena.store.values import Bot, Caller, League


class Bots(Registry[Bot]):
    kind = "bot"
    value_type = Bot

    async def add(self, bot: Bot, token: str, leagues: Iterable[League], quota: int = 0) -> bool:
        """Returns False if the bot has an owner, whose `quota` is used up."""
        commands = add_token(token, Caller("bot", bot.id))
        commands += [("SADD", entrants_key(league), bot.id) for league in leagues]
        if not bot.owner:
            return await self._add(bot, *commands)
        limit = (bot.owner, quota, limits().retired_bots)
        return await self._add(bot, *commands, script="add_owned", limit=limit)

    async def of_owner(self, owner: str) -> list[Bot]:
        """Oldest first, with those that are retired."""
        ids = await self._database.call("SMEMBERS", key("owner", owner, "bots"))
        return await self.get_many(sorted(ids, key=int))
