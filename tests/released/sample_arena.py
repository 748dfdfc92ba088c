"""An arena with one of everything. A release that stores something new adds one of it here."""

import io
from dataclasses import replace
from datetime import UTC, datetime
from random import Random

from arena.files.uploads.archive import repack
from arena.league.formats import Divisions, Gauntlet, Groups, Knockout, RoundRobin, Swiss
from arena.rules import GAMES
from arena.service import bots, leagues
from arena.service.access import ORGANISER, TOKEN_PREFIX
from arena.service.people import actions, erasure, roster
from arena.service.play import challenges
from arena.service.season import rulings
from arena.settings import Settings
from arena.store import Owner
from arena.v1 import leagues_pb2
from arena.v1.leagues_pb2 import LeagueSettings
from arena.v1.roster_pb2 import RosterRow
from tests.files.uploads.samples import zipped
from tests.service.stage import Stage, create_season

TOKENS = {
    holder: f"{TOKEN_PREFIX}sample-{holder}".ljust(len(TOKEN_PREFIX) + 43, "0")
    for holder in ("organiser", "owner", "bot", "person")
}
BOTS = ["north", "east", "south", "west"]
ARCHIVED, UNFINISHED = "round robin", "unfinished"


class SampleArena(Stage):
    async def fill(self, folder, house_rules, bot_file):
        await self._people(folder, bot_file)
        await self._leagues(house_rules)
        await self.connect([*BOTS, "counter"], tables=8)
        await self._seasons()
        await self._casual_matches()
        await self._seasons_to_come()
        await self.store.referees.leave("r1")

    async def play(self, lease, version="1"):
        """At random, so that there are bids and melds, after an answer that is a fault."""
        opened, match = await self.begin(lease, version)
        random, faults = Random(lease.match), ["nonsense"]
        while not match.over:
            timed = match.next_game()
            timed.deal(opened.attempts)
            while timed.game.seat is not None:
                timed.answer(faults.pop() if faults else random.choice(timed.game.legal[:4]), 0.01)
        return opened, *opened.outcome(match, self.clock())

    async def _people(self, folder, bot_file):
        store = self.store
        await store.tokens.keep(TOKENS["organiser"], ORGANISER)
        owner = Owner(await store.owners.new_id("Sample Owner"), "Sample Owner", 3)
        await store.owners.add(owner, TOKENS["owner"])
        async with actions.logged(store, "SetRegistration"):
            await store.owners.set_registration("invitation", "samplecode", 5)
        await bots.register(store, "uploaded", token=TOKENS["bot"], owner=owner.id)
        await self.register([*BOTS, "counter"])

        people = {"Zoë Sample": TOKENS["person"], "Erased Sample": TOKENS["person"][:-1] + "1"}
        rows = [
            RosterRow(name=name, email=f"{n}@example.org", student_id=f"00{n}", token=token)
            for n, (name, token) in enumerate(people.items())
        ]
        await roster.import_all(store, rows, "", "sample secret")
        await erasure.erase(store, folder, "Erased Sample")

        bot = await store.bots.named("uploaded")
        await store.runners.beat("examiner", "examiner", 1, {})
        for code, failure in ((bot_file.read_bytes(), ""), (bot_file.read_bytes() + b"1/0", "1/0")):
            self.clock.seconds += 1
            packed = repack(io.BytesIO(zipped({"bot.py": code})), file := io.BytesIO())
            folder.put(packed.hash, file)
            await store.uploads.add(bot.id, packed, self.clock())
            trial = await store.trials.claim("examiner")
            await store.trials.finish("examiner", trial, failure=failure, output="é", games=())
        await store.runners.leave("examiner")

    async def _leagues(self, house_rules):
        await leagues.update(self.store, "main", LeagueSettings(matchmaking=False))
        for name, rules, settings in (
            ("club", house_rules, {"move_ms": 500, "anchor": "north"}),
            ("house", GAMES["partnership"], {"seating": leagues_pb2.SEATING_HOUSE}),
            ("mixed", GAMES["partnership"], {"seating": leagues_pb2.SEATING_MIXED}),
            ("threes", GAMES["three-handed"], {"private": True}),
            ("lucky", GAMES["two-handed"], {"luck": True}),
        ):
            short = replace(rules, name=f"short {name}", max_deals=1)
            await leagues.create(
                self.store, name, short, LeagueSettings(matchmaking=False, **settings)
            )
            await leagues.join(self.store, ORGANISER, name, BOTS)
        mirrored = LeagueSettings(admit=leagues_pb2.ADMIT_UPLOADS, mirrored=True)
        await leagues.create(self.store, "uploads", GAMES["two-handed"], mirrored)
        await leagues.join(self.store, ORGANISER, "uploads", ["uploaded"])

    async def _seasons(self):
        for name, league, entrants, options in (
            (ARCHIVED, "club", 3, {"format": RoundRobin(), "games": 2}),
            ("swiss", "club", 3, {"format": Swiss(2)}),
            ("knockout", "club", 3, {"format": Knockout()}),
            ("groups", "club", 4, {"format": Groups(2, 1)}),
            ("divisions", "club", 4, {"format": Divisions()}),
            ("gauntlet", "threes", 3, {"format": Gauntlet()}),
            ("house", "house", 2, {}),
            ("mixed", "mixed", 4, {"games": 3}),
            ("lucky", "lucky", 2, {"games": 2}),
        ):
            await create_season(self.store, name, league, BOTS[:entrants], **{"games": 1} | options)
            await self.finish_all()
        await rulings.void(self.store, "1-1", "the wrong version")
        await rulings.replay(self.store, "1-2", "a power cut")
        await self.finish_all()

    async def _casual_matches(self):
        await challenges.create(self.store, ORGANISER, "club", "north", ["east"], 2)
        await self.finish_all()
        self.settings = Settings()
        await leagues.update(self.store, "club", LeagueSettings(matchmaking=True))
        while not (leases := await self.leases()):
            await self.wait(1)
        self.settings = Settings(matchmaking=False)
        for lease in leases:
            opened, result, record = await self.play(lease)
            await opened.finish(result, record, keep_days=30)
        await self.finish_all()

    async def _seasons_to_come(self):
        start = datetime(2100, 1, 1, tzinfo=UTC)
        await create_season(self.store, "scheduled", "club", BOTS, start=start)
        await create_season(self.store, UNFINISHED, "club", BOTS, games=1)
        await self.connect(BOTS[:2])
        await self.finish_all()
        await rulings.withdraw(self.store, UNFINISHED, "west", "it left the club")
        await self.finish_all()
