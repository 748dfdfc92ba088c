"""One run: an arena, its bots and seasons, a storm of faults, and the calm after it."""

import asyncio
import secrets
from collections import Counter
from dataclasses import replace
from random import Random
from unittest import mock

from structlog.testing import capture_logs

from arena.errors import AlreadyExists, Unavailable
from arena.league import head_to_head, rate, schedule, tally
from arena.rules import GAMES
from arena.service import bots, leagues, ratings, seasons
from arena.service.setup import open_store
from arena.store import Store
from arena.store.database import Database
from arena.v1 import leagues_pb2, seasons_pb2
from tests.service.stage import MIRRORED, upload
from tests.simulation.bots import Absent, Quitter, Rogue, Slow, Sound, Uploaded
from tests.simulation.faults import Faults
from tests.simulation.loop import Process, VirtualLoop
from tests.simulation.parts import Referee, Worker
from tests.simulation.promises import MIRRORED_LEAGUE, Promises
from tests.simulation.runner import Runner
from tests.simulation.server import Link, Server

STORM_SECONDS = 70
CALM_SECONDS = 600
"""All seasons must end within this, once the faults have stopped."""
_ALLOWANCE_MS = 20_000
_SETTINGS = leagues_pb2.LeagueSettings(move_ms=1000, bank_ms=2000, absence_ms=6000)
_GAMES = ("partnership", "two-handed", "three-handed")


class Broken(AssertionError):
    def __init__(self, seed, cause, trace):
        super().__init__(
            "\n".join(
                [
                    *trace[-15:],
                    f"seed {seed}: {type(cause).__name__}: {cause}",
                    f"replay it with: python -m tests.simulation --seeds {seed} --trace",
                ]
            )
        )
        self.trace = trace


def simulate(seed, client, edits=()):
    """Run on the Redis of `client`, which is emptied first. Returns the trace."""
    world, source = World(seed), Random(f"secrets {seed}")
    seeded = mock.patch.multiple(
        secrets,
        token_hex=lambda size: source.randbytes(size).hex(),
        token_urlsafe=lambda size: source.randbytes(size).hex(),
        randbits=source.getrandbits,
    )
    with seeded, capture_logs([world.hear_log]):
        try:
            return world.loop.run(world.live(client, edits))
        except Exception as cause:
            raise Broken(seed, cause, world.trace) from cause


class World:
    def __init__(self, seed):
        self.random = Random(seed)
        self.loop = VirtualLoop()
        self.trace = []
        self.parts = {}
        """The latest run of each referee, worker and runner, by name."""
        self.hosts = {}
        """Every run of a referee, by its id in the store."""
        self.runners = {}
        """Likewise."""
        self.bots = {}
        self.uploaded = []
        """The ids of the uploaded bots, which only odd seeds have."""
        self._has_uploads = seed % 2
        self.lossy = 0.0
        """The chance that a nudge goes astray."""
        self.cursed = self.random.choice([None, None, None, "1-2"])
        """A match that kills any referee that deals it."""
        self.organiser = Process("organiser")

    def note(self, *words):
        self.trace.append(f"{self.loop.time():9.4f} {' '.join(map(str, words))}")

    def hear_log(self, _logger, level, entry):
        self.note(level, *entry.values())
        if level in ("error", "exception") and entry["event"] != "match set aside":
            self.loop.fail(AssertionError(f"an error was logged: {entry}"))
        return entry

    def overhear(self, referee, frame):
        try:
            self.promises.sent(frame)
        except AssertionError as broken:
            self.loop.fail(broken)
        if any(self.promises.match_at(turn.table) == self.cursed for turn in frame.turns):
            referee.struck = True
            referee.kill(self.random.uniform(0.5, 8))

    def start(self, kind, name):
        part = self.parts[name] = kind(self, name)
        if self.server.flaky:
            part.struck = True

    async def live(self, client, edits):
        self.server = Server(self, client, edits)
        self.promises = Promises(self)
        self.store = Store(Database(Link(self)))
        await open_store(self.store)
        if self._has_uploads:
            await self._upload_bots()
        for kind in (Referee, Worker, Runner) if self._has_uploads else (Referee, Worker):
            for number in range(self.random.choice([1, 2, 2, 3] if kind is Referee else [1, 2])):
                self.start(kind, f"{kind.__name__.lower()}-{number + 1}")
        await self._register_bots()
        for game in _GAMES:
            rules = replace(GAMES[game], name="short", max_deals=self.random.randint(1, 3))
            await leagues.create(self.store, game, rules, _SETTINGS)
            await self.store.leagues.enter(await leagues.find(self.store, game), self.bots)
        creating = self.organiser.spawn(self._create_seasons())
        await Faults(self).rage(STORM_SECONDS)
        self.note("calm")
        try:
            async with asyncio.timeout(CALM_SECONDS):
                await creating
                await self._until_finished()
                await self._check_the_tables()
                await ratings.rebuild(self.store)
                await self._check_the_tables()
        except TimeoutError:
            raise AssertionError("the seasons did not finish") from None
        return list(self.trace)

    async def _register(self, kind, number):
        name = f"{kind.__name__.lower()}-{number}"
        token = (await bots.register(self.store, name)).token
        id = (await self.store.bots.named(name)).id
        self.bots[id] = kind(self, name, token)
        return id

    async def _upload_bots(self):
        """They also have a mirrored season of their own."""
        self.uploaded = [await self._register(Uploaded, number) for number in (1, 2)]
        for bot in self.uploaded:
            await upload(self.store, bot)
        rules = replace(GAMES["two-handed"], name="short", max_deals=self.random.randint(1, 2))
        await leagues.create(self.store, MIRRORED_LEAGUE, rules, MIRRORED)
        await self.store.leagues.enter(await leagues.find(self.store, MIRRORED_LEAGUE), self.bots)
        await seasons.create(self.store, "mirrored season", MIRRORED_LEAGUE, games=4, cycles=2)

    async def _register_bots(self):
        odd = self.random.sample([Slow, Rogue, Quitter, Absent], self.random.randint(0, 2))
        kinds = [Sound, Sound, Sound, *odd]
        self.random.shuffle(kinds)
        for number, kind in enumerate(kinds, 1):
            bot = self.bots[await self._register(kind, number)]
            for address, part in self.parts.items():
                if isinstance(part, Referee):
                    Process(bot.name).spawn(bot.attend(address))

    async def _create_seasons(self):
        names = [bot.name for bot in self.bots.values()]
        for number in range(3):
            league, games = self.random.choice(_GAMES), self.random.randint(1, 3)
            size = 3 if league == "three-handed" else self.random.randint(3, min(len(names), 5))
            details = f"season {number + 1}", league, self.random.sample(names, size)
            while True:
                try:
                    await seasons.create(
                        self.store, *details, games=games, allowance_ms=_ALLOWANCE_MS
                    )
                except Unavailable:
                    await asyncio.sleep(1)
                    continue
                except AlreadyExists:
                    pass
                break
            await asyncio.sleep(self.random.uniform(0, STORM_SECONDS / 2))

    async def _until_finished(self):
        while True:
            states = {season.state for season in await seasons.list_all(self.store)}
            if (
                states == {seasons_pb2.SEASON_STATE_FINISHED}
                and not await self.store.seasons.open()
            ):
                return
            await asyncio.sleep(1)

    async def _check_the_tables(self):
        """They are what a fold of the log gives, one result at a time."""
        store, results = self.store, self.promises.results.values()
        for league in await store.leagues.all():
            ladder = {}
            for result in results:
                if result.league == league.id:
                    rate(ladder, result)
            assert await store.tables.ladder(league.id) == ladder, "a ladder is not the log's"
        for season in await store.seasons.all():
            ours = [result for result in results if result.season == season.id]
            owed = schedule(season.bots, season.rules.sides, season.cycles)
            assert {each.match: tuple(e.bot for e in each.entrants) for each in ours} == {
                f"{season.id}-{number}": seats for number, (_, seats) in enumerate(owed, 1)
            }, "the pairings are not the schedule's"
            totals, versus = Counter({ratings.SETTLED: len(ours)}), Counter()
            for result in ours:
                totals.update(tally(result))
                totals[ratings.SET_ASIDE] += bool(result.set_aside)
                versus.update(head_to_head(result))
            assert await store.tables.totals(season.id) == totals, "standings are not the log's"
            assert await store.tables.versus(season.id, [season.bots]) == versus
