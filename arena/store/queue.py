"""The fixtures that wait for a table.

Each party has a queue of its own, and the parties are ranked by their oldest fixtures. So the cost
of finding what can be played grows with the bots that are free, not with the length of a season.
"""

from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from itertools import combinations
from math import comb, inf
from typing import NamedTuple

import msgspec

from arena.store.database import key
from arena.store.part import StorePart
from arena.store.values import Party, Placement, Suspect, party_of

_PAGE = 500


class PartyPage(NamedTuple):
    """Some parties, and the age up to which no later page holds an older fixture."""

    parties: list[Party]
    horizon: float = inf


class PartyShape(NamedTuple):
    """A kind of party: so many entrants, and perhaps the house's bot."""

    entrants: int
    house: str = ""

    def count_among(self, bots: Collection[str]) -> int:
        if self.house:
            return comb(len(bots) - 1, self.entrants) if self.house in bots else 0
        return comb(len(bots), self.entrants)

    def parties_among(self, bots: Collection[str]) -> list[Party]:
        if self.house and self.house not in bots:
            return []
        house = [self.house] if self.house else []
        entrants = sorted(bot for bot in bots if bot != self.house)
        return [party_of([*each, *house]) for each in combinations(entrants, self.entrants)]


class Queue(StorePart):
    transient = ("suspects", "bot:*:tables")

    async def depth(self) -> int:
        return int(await self._database.call("GET", key("queue", "depth")) or 0)

    async def pages(self) -> AsyncIterator[PartyPage]:
        """The waiting parties, oldest first. One that is served may come again in a later page."""
        after = "-inf"
        while True:
            *parties, last = await self._database.run("parties", after, _PAGE)
            full = len(parties) == _PAGE
            yield PartyPage(
                [tuple(party.split()) for party in parties], float(last) if full else inf
            )
            if not full:
                return
            after = f"({last}"

    async def pages_among(
        self, bots: Collection[str], shapes: Collection[PartyShape]
    ) -> AsyncIterator[PartyPage]:
        """Like `pages`, but it may leave out any party that is not of these bots and shapes."""
        waiting = await self._database.call("ZCARD", key("queue"))
        possible = sum(shape.count_among(bots) for shape in shapes)
        if possible > min(waiting, _PAGE):
            async for page in self.pages():
                yield page
                # The first page is often all that is needed, so it comes before a long look-up.
                if possible <= waiting:
                    break
            else:
                return
        if parties := sorted({party for shape in shapes for party in shape.parties_among(bots)}):
            ages = await self._database.call("ZMSCORE", key("queue"), *map(" ".join, parties))
            yield PartyPage(
                [party for party, age in zip(parties, ages, strict=True) if age is not None]
            )

    async def heads(
        self,
        wanted: Mapping[Party, int],
        horizon: float = inf,
        season: str = "",
        *,
        most: int = 10_000,
    ) -> list[tuple[str, Party]]:
        """Up to so many of each party's waiting matches, and `most` in all, oldest first.

        They are all of one season, if that is given.
        """
        if not wanted:
            return []
        counts = [(" ".join(party), count) for party, count in wanted.items()]
        rows = await self._database.run("heads", msgspec.json.encode(counts), horizon, season, most)
        return [(match, tuple(party.split())) for match, party in rows]

    async def tables_taken(self, bots: Sequence[str]) -> dict[str, int]:
        counts = await self._database.run("tables_taken", *bots)
        return dict(zip(bots, counts, strict=True))

    async def suspects(self) -> list[Suspect]:
        """Oldest first."""
        suspects = (
            Suspect(match, tuple(party.split()), int(failures), reason, referee or "")
            for match, party, failures, reason, referee in await self._database.run("suspects")
        )
        return sorted(suspects, key=lambda suspect: [*map(int, suspect.match.split("-"))])

    async def place(self, placements: Sequence[Placement]) -> int:
        """Lease each match to its referee and reserve its tables, if all is still as it was seen.

        One with uploaded bots also takes a slot of the least busy runner. Returns how many were
        placed.
        """
        rows = list(map(placement_row, placements))
        return int(await self._database.run("place", msgspec.json.encode(rows))) if rows else 0


def placement_row(placement: Placement) -> tuple[object, ...]:
    match, referee, tables, current, frozen = placement
    playing = {bot: frozen.get(bot, hash) for bot, hash in current.items()}
    return match, " ".join(party_of([*tables, *current])), referee, tables, current, playing
