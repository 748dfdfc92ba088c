"""The games that have been judged for a review, and those that are waiting for it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from arena.league.review import JudgedGame
from arena.store.database import key
from arena.store.part import StorePart
from arena.units import DAY_SECONDS

KEPT_SECONDS = DAY_SECONDS

_WANTED = key("reviews", "wanted")
_read_game = msgspec.json.Decoder(JudgedGame | None).decode

JudgedGames = dict[int, JudgedGame | None]
"""Of one match, by number. None stands for a game that could not be judged."""


class Wanted(NamedTuple):
    """Games of a match that are waiting to be judged."""

    match: str
    games: int
    """How many of its first games."""

    @property
    def name(self) -> str:
        return f"{self.match}/{self.games}"


class Reviews(StorePart):
    transient = ("reviews:*",)
    """The next visit to a review asks for its games again."""

    async def judged(self, match: str) -> JudgedGames:
        found = await self._database.scan(key("reviews", "of", match))
        return {number: _read_game(found[str(number)]) for number in sorted(map(int, found))}

    async def keep(self, match: str, games: Mapping[int, JudgedGame | None]) -> None:
        name = key("reviews", "of", match)
        writes = [("HSET", name, n, msgspec.json.encode(game)) for n, game in games.items()]
        await self._database.together([*writes, ("EXPIRE", name, KEPT_SECONDS)])

    async def ask_for(self, wanted: Sequence[Wanted]) -> None:
        """One that is waiting already keeps its place."""
        now = await self._database.now()
        await self._database.together([("ZADD", _WANTED, "NX", now, each.name) for each in wanted])

    async def next_wanted(self) -> Wanted | None:
        for name in await self._database.call("ZRANGE", _WANTED, 0, 0):
            match, _, games = name.partition("/")
            return Wanted(match, int(games))
        return None

    async def put_off(self, wanted: Wanted) -> None:
        await self._database.call("ZADD", _WANTED, "XX", await self._database.now(), wanted.name)

    async def settle(self, wanted: Wanted) -> None:
        await self._database.call("ZREM", _WANTED, wanted.name)
