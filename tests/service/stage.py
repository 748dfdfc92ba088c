"""An arena with no processes: the test plays its referees and workers, one step at a time."""

from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import pairwise

from arena.errors import AlreadyExists
from arena.files.uploads.archive import Packed
from arena.rules import GAMES
from arena.service import bots, leagues
from arena.service.access import ORGANISER
from arena.service.play.open_match import OpenMatch
from arena.service.season import new_season, seasons
from arena.service.tasks import Task, perform
from arena.settings import Settings
from arena.store import Presence
from arena.v1 import leagues_pb2
from arena.wire.plain import plain
from arena.wire.requests import season_request

MIRRORED = leagues_pb2.LeagueSettings(admit=leagues_pb2.ADMIT_UPLOADS, mirrored=True)


async def create_season(store, name, league="", bots=(), **options):
    """The options are those of the client."""
    return await new_season.create(store, season_request(name, bots, league=league, **options))


async def submit(store, bot, content, language=""):
    """Queue the trial of an upload that has no file."""
    packed = Packed(sha256(f"{bot} {content}".encode()).hexdigest(), "bot.py", "", 1, 1, language)
    return await store.uploads.add(bot, packed, await store.now())


async def upload(store, bot, content="1", games=(), language="", **found):
    """Give a bot a current upload, by a trial on a runner that then leaves."""
    submitted = await submit(store, bot, content, language)
    await store.runners.beat("examiner", "examiner", 1, {})
    await store.trials.claim("examiner")
    await store.trials.finish("examiner", submitted, failure="", output="", games=games, **found)
    await store.runners.leave("examiner")
    return submitted


class Stage:
    def __init__(self, store, clock):
        self.store, self.clock = store, clock
        self.settings = Settings(matchmaking=False)
        self.ids = {}
        self.referees = {}
        """Those that are beating, and what they say."""
        self.runners = {}
        """Those that are beating, and their slots."""
        self._runtimes = {}

    async def register(self, names):
        for name in names:
            if name not in self.ids:
                await bots.register(self.store, name)
                self.ids[name] = (await self.store.bots.named(name)).id

    async def upload(self, names, content="1", **details):
        """Returns the hash of each bot's new upload, by id."""
        await self.register(names)
        uploads = [await upload(self.store, self.ids[name], content, **details) for name in names]
        return {each.bot: each.hash for each in uploads}

    async def runner(self, runner="u1", slots=1, **runtime):
        self.runners[runner] = slots
        told = self._runtimes[runner] = runtime or self._runtimes.get(runner, {})
        await self.store.runners.beat(runner, runner, slots, told)

    async def season(self, names, name="spring", game="partnership", settings=None, **options):
        """A season of one-deal games, with its fixtures written. Each letter may be a name."""
        await self.register(names)
        with suppress(AlreadyExists):
            rules = replace(GAMES[game], name="short", max_deals=1)
            await leagues.create(self.store, game, rules, settings)
        await self.store.leagues.enter(await leagues.find(self.store, game), self.ids.values())
        await create_season(self.store, name, game, list(names), **options)
        await self.work(Task.SCHEDULE)

    async def connect(self, names, referee="r1", *, tables=1, draining=False, samples=()):
        """Have exactly these bots at the referee."""
        self.referees[referee] = Presence(
            {self.ids[name]: tables for name in names},
            draining,
            samples={self.ids[name]: (name, version) for name, version in dict(samples).items()},
        )
        await self._beat(referee)

    async def work(self, task=Task.RECONCILE):
        """Do a task, and all that it asks for."""
        if task is Task.RECONCILE:
            await self.store.absences.awake()
        tasks = [task]
        while tasks:
            await perform(self.store, tasks.pop(), tasks.append, self.settings)

    async def wait(self, seconds):
        """Let time pass with the service up, in strides that are just too short for an outage."""
        ticks = [*range(1, seconds, 3), seconds] if seconds else []
        for last, tick in pairwise([0, *ticks]):
            self.clock.seconds += tick - last
            for referee in self.referees:
                await self._beat(referee)
            for runner, slots in self.runners.items():
                await self.runner(runner, slots)
            await self.work()

    async def leases(self, referee="r1"):
        return await self.store.referees.leases(referee, 0)

    async def leased(self, referee="r1"):
        return [lease.match for lease in await self.leases(referee)]

    async def begin(self, lease, version="1"):
        opened = await OpenMatch.open(self.store, lease)
        uploaded = opened.progress.uploads
        versions = [bot.version if bot.id in uploaded else version for bot in opened.bots]
        opened.propose(versions, [""] * len(opened.bots))
        match = opened.match()
        await opened.begin(match)
        return opened, match

    async def play(self, lease, version="1"):
        """Play to the end, but do not send the result. Returns the opened, result and record."""
        opened, match = await self.begin(lease, version)
        while not match.over:
            play_a_deal(opened, match)
        return opened, *opened.outcome(match, self.clock())

    async def finish(self, lease):
        opened, result, record = await self.play(lease)
        await opened.finish(result, record)
        return result

    async def finish_all(self, referee="r1"):
        await self.work()
        while leases := await self.leases(referee):
            for lease in leases:
                await self.finish(lease)
            await self.work()

    async def show(self, name="spring"):
        """The season as its organiser is told of it, in plain values."""
        return plain(await seasons.show(self.store, name, ORGANISER))

    async def log(self):
        return [entry async for entry in self.store.results.entries()]

    async def _beat(self, referee):
        await self.store.referees.beat(referee, f"{referee}:1", self.referees[referee])


def play_a_deal(opened, match):
    timed = match.next_game()
    timed.deal(opened.attempts)
    while timed.game.seat is not None:
        timed.answer(timed.game.legal[0], 0.0)
