"""An arena with one of everything. A release that stores something new adds one of it here."""

import io
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import msgspec

from arena.files.starter import write_starter
from arena.files.uploads.archive import repack
from arena.games import find_game
from arena.league.formats import Divisions, Gauntlet, Groups, Knockout, RoundRobin, Swiss
from arena.rules import GAMES
from arena.service import bots, leagues, site
from arena.service.access import ORGANISER, TOKEN_PREFIX, identify
from arena.service.assignments import assignments
from arena.service.exporting import copies, sources
from arena.service.people import actions, bans, courses, erasure, roster, teams
from arena.service.play import challenges
from arena.service.practice import tables
from arena.service.season import rulings
from arena.settings import Settings
from arena.store import Caller, Owner
from arena.store.upload_values import Fingerprint
from arena.v1 import leagues_pb2
from arena.v1.assignments_pb2 import AssignmentName, AssignmentSettings, CreateAssignmentRequest
from arena.v1.leagues_pb2 import LeagueSettings
from arena.v1.roster_pb2 import RosterRow
from arena.v1.site_pb2 import Site
from tests.files.uploads.samples import zipped
from tests.service.arriving import arrive
from tests.service.stage import Stage, create_season


def token_of(holder):
    return f"{TOKEN_PREFIX}sample-{holder}".ljust(len(TOKEN_PREFIX) + 43, "0")


STUDENTS = {"red": "Red", "teammate": "Red", "single": "", "late": "", "dropped": ""}
"""Each with their team."""
TOKENS = {
    holder: token_of(holder)
    for holder in ("organiser", "owner", "bot", "person", "assistant", "red", "single", "late")
}
BOTS = ["north", "east", "south", "west"]
ARCHIVED, UNFINISHED = "round robin", "unfinished"
OTHER_GAME = "openspiel:kuhn_poker"
_YEAR_2100 = datetime(2100, 1, 1, tzinfo=UTC)


class SampleArena(Stage):
    async def fill(self, folder, house_rules, bot_file):
        await self._people(folder, bot_file)
        await self._leagues(house_rules)
        await self.connect([*BOTS, "counter"], tables=8)
        await self._seasons()
        await self._other_game()
        await self._source_upload(folder)
        await self._course()
        await self._assignment(folder, bot_file)
        await self._site()
        await self.connect([*BOTS, "counter"], tables=8)
        await self._casual_matches()
        await self._seasons_to_come()
        await arrive(self.store, folder, "arriving")  # Last, since marking would wait for it.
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

        bot, code = await store.bots.named("uploaded"), bot_file.read_bytes()
        await self._submit(folder, bot.id, {"bot.py": code})
        await self._submit(folder, bot.id, {"bot.py": code + b"1/0"}, failure="1/0")

    async def _submit(self, folder, bot, files, sender="", failure="", **found):
        self.clock.seconds += 1
        packed = repack(io.BytesIO(zipped(files)), file := io.BytesIO())
        folder.put(packed.hash, file)
        await self.store.uploads.add(bot, packed, self.clock(), sender)
        await self.store.runners.beat("examiner", "examiner", 1, {"languages": {"c": {}}})
        trial = await self.store.trials.claim("examiner")
        await self.store.trials.finish("examiner", trial, failure=failure, output="é", **found)
        await self.store.runners.leave("examiner")

    async def _leagues(self, house_rules):
        await leagues.update(self.store, "main", LeagueSettings(matchmaking=False))
        for name, rules, settings in (
            ("club", house_rules, {"move_ms": 500, "anchor": "north"}),
            ("house", GAMES["partnership"], {"seating": leagues_pb2.SEATING_HOUSE}),
            ("mixed", GAMES["partnership"], {"seating": leagues_pb2.SEATING_MIXED}),
            ("threes", GAMES["three-handed"], {"private": True}),
            ("lucky", GAMES["two-handed"], {"luck": True}),
            ("points", GAMES["two-handed"], {"rank_by": leagues_pb2.RANK_BY_POINTS}),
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
            ("points", "points", 2, {"games": 2}),
        ):
            await create_season(self.store, name, league, BOTS[:entrants], **{"games": 1} | options)
            await self.finish_all()
        await rulings.void(self.store, "1-1", "the wrong version")
        await rulings.replay(self.store, "1-2", "a power cut")
        await self.finish_all()

    async def _other_game(self):
        names = ["jack", "queen"]
        for name in names:
            await bots.register(self.store, name, [OTHER_GAME])
            self.ids[name] = (await self.store.bots.named(name)).id
        settings = LeagueSettings(matchmaking=False)
        await leagues.create(self.store, "poker", find_game(OTHER_GAME), settings)
        await leagues.join(self.store, ORGANISER, "poker", names)
        await create_season(self.store, "poker", "poker", names, games=4)
        await self.connect(names)
        await self.finish_all()

    async def _source_upload(self, folder):
        """Two versions in C, of a bot that anybody may play against."""
        await self.register(["compiled"])
        with TemporaryDirectory() as scratch:
            source = write_starter("starter", Path(scratch), "c").bot.read_bytes()
        found = {"reads_lines": True, "warnings": ("a warning",), "pace": {"standard": [0.001]}}
        for version in (source, source + b"\n"):
            await self._submit(folder, self.ids["compiled"], {"bot.c": version}, **found)
        await tables.allow(self.store, await self.store.bots.named("compiled"), True)
        await leagues.join(self.store, ORGANISER, "uploads", ["compiled"])

    async def _course(self):
        store = self.store
        await courses.create(store, "ai", team_size=2)
        rows = [
            RosterRow(
                name=f"{name.title()} Student",
                email=f"{name}@example.org",
                student_id=f"20{number}",
                section="A",
                team=team,
                token=token_of(name),
            )
            for number, (name, team) in enumerate(STUDENTS.items())
        ]
        await roster.import_all(store, rows, "", "sample secret", "ai")
        await teams.drop(store, "dropped@example.org", "ai")
        single = await identify(store, TOKENS["single"])
        await store.owners.update(
            single.owner, lambda owner: msgspec.structs.replace(owner, code="7k2m-x9qd-4hwe-p3rt")
        )
        assistant = await identify(store, await courses.add_assistant(store, "ai", "Sample Helper"))
        await store.tokens.add(TOKENS["assistant"], assistant)
        await courses.create(store, "past")
        await courses.close(store, await courses.find(store, "past"))

    async def _assignment(self, folder, bot_file):
        """It is marked and released, but for a student with an extension."""
        store, named = self.store, AssignmentName(name="bidding", course="ai")
        baseline = {"name": "easy", "steps": [{"percent": 1, "points": 10}]}
        settings = {"deadline": self.clock() + 60, "baselines": [baseline], "max_games": 2}
        request = CreateAssignmentRequest(
            name="bidding",
            course="ai",
            settings=settings | {"late_days": 1, "late_penalty": 10},
            league=LeagueSettings(matchmaking=False),
        )
        rules = replace(GAMES["two-handed"], name="short", max_deals=1)
        made = await assignments.create(store, folder, request, rules)
        files = {"bot.py": bot_file.read_bytes()}
        await self._submit(folder, made.baselines[0].bots[0], files)
        for person, bot in await roster.students(store, "ai"):
            if person.email in ("red@example.org", "single@example.org"):
                await self._submit(folder, bot.id, files, person.id)
        await assignments.extend(store, named, "late@example.org", _YEAR_2100.timestamp())

        self.clock.seconds += 2 * 24 * 60 * 60
        await self.runner(slots=4)
        await self.connect(())
        for _ in range(3):  # Each round of marking is made when the last has ended.
            await store.assignments.look_again(made.course)
            await self.finish_all()
        await assignments.update(store, folder, named, AssignmentSettings(released=True))

        await copies.check(store, await sources.work_named(store, named))
        while upload := await store.trials.claim("u1"):
            await store.trials.keep_fingerprint("u1", upload, Fingerprint("same", (0, 1) * 50))
        await store.runners.leave("u1")
        self.runners.clear()

    async def _site(self):
        store = self.store
        await site.update(store, Site(title="Sample arena", announcement="Play begins at noon."))
        holder = Caller("owner", owner=(await store.owners.named("Sample Owner")).id)
        await store.tokens.grant(token_of("laptop"), holder, TOKENS["owner"], "laptop")
        id = await store.owners.new_id("Banned")
        banned = Owner(id, "Banned", subject="sample-subject", email="banned@example.org")
        await store.owners.add(banned, token_of("banned"))
        await bots.register(store, "rude", owner=id)
        await bans.ban(store, "Banned")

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
        await create_season(self.store, "scheduled", "club", BOTS, start=_YEAR_2100)
        await create_season(self.store, UNFINISHED, "club", BOTS, games=1)
        await self.connect(BOTS[:2])
        await self.finish_all()
        await rulings.withdraw(self.store, UNFINISHED, "west", "it left the club")
        await self.finish_all()
