"""A stage whose workers make ladder matches, in a league of one-deal games."""

from dataclasses import replace

from arena.rules import GAMES
from arena.service import leagues
from arena.service.access import ORGANISER, managed_bots
from arena.service.play import availability, challenges
from arena.service.viewing import matches
from arena.settings import Settings
from arena.store import Caller
from arena.v1.leagues_pb2 import LeagueSettings
from arena.wire.plain import plain
from tests.service.stage import Stage

LEAGUE = "partnership"
"""The league in which the stage holds its seasons."""


class Ladder(Stage):
    async def open(self, names, game=LEAGUE, *, connect=True, tables=1, deals=1, **settings):
        self.settings = Settings()
        await self.register(names)
        await leagues.update(self.store, "main", LeagueSettings(matchmaking=False))
        rules = replace(GAMES[game], name="short", max_deals=deals)
        await leagues.create(self.store, game, rules, LeagueSettings(**settings))
        league = await leagues.find(self.store, game)
        await self.store.leagues.enter(league, [self.ids[name] for name in names])
        if connect:
            await self.connect(names, tables=tables)

    async def parties(self):
        """The names of the bots of each match that is leased, by its id."""
        shown = [await self.match(id) for id in await self.leased()]
        return {each["id"]: {player["bot"] for player in each["players"]} for each in shown}

    async def match(self, id):
        return plain(await matches.show(self.store, id))

    async def lease_of(self, id):
        return next(lease for lease in await self.leases() if lease.match == id)

    async def round(self):
        """Have matches made and played. Returns who played."""
        await self.wait(1)
        parties = await self.parties()
        for lease in await self.leases():
            await self.finish(lease)
        return list(parties.values())

    async def challenge(self, bot, *opponents, games=0):
        return (await challenges.create(self.store, ORGANISER, LEAGUE, bot, opponents, games)).match

    async def why(self, name):
        own = await managed_bots(self.store, Caller("bot", self.ids[name]), "")
        return plain((await availability.report(self.store, own))[-1])
