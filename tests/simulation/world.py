"""One run: an arena, its bots and seasons, a storm of faults, and the calm after it."""

import asyncio
import secrets
from collections import Counter, defaultdict
from dataclasses import replace
from random import Random
from unittest import mock

import numpy.random  # noqa: F401  Loaded during a run, it would draw on that run's secrets.
from structlog.testing import capture_logs

from arena.errors import AlreadyExists, Unavailable
from arena.league import Result, Void, head_to_head, tally
from arena.league.career import rate_noting_changes, unrate
from arena.league.formats import Knockout, Swiss
from arena.rules import GAMES
from arena.service import bots, leagues
from arena.service.play import open_match
from arena.service.rating import folding
from arena.service.season import seasons
from arena.service.season.history import read_history
from arena.service.setup import open_store
from arena.store import Store
from arena.store.database import Database
from arena.v1 import leagues_pb2, seasons_pb2
from tests.service.stage import MIRRORED, create_season, upload
from tests.simulation.bots import Absent, Quitter, Rogue, Slow, Sound, Uploaded
from tests.simulation.faults import Faults
from tests.simulation.loop import Process, VirtualLoop
from tests.simulation.organiser import challenge, meddle, resume_all
from tests.simulation.parts import Referee, Worker
from tests.simulation.promises import DAILY_GAMES, MIRRORED_LEAGUE, Promises
from tests.simulation.runner import Runner
from tests.simulation.server import Link, Server

STORM_SECONDS = 70
CALM_SECONDS = 900
"""All matches must end within this, once the faults have stopped."""
_LATEST_WRITE_SECONDS = 25
_ALLOWANCE_SECONDS = 20
_SETTINGS = leagues_pb2.LeagueSettings(move_ms=1000, bank_ms=2000, absence_ms=6000)
_LADDER = leagues_pb2.LeagueSettings(matchmaking=True, daily_games=DAILY_GAMES)
_NO_LADDER = leagues_pb2.LeagueSettings(matchmaking=False)
_SETTINGS.MergeFrom(_NO_LADDER)
_GAMES = ("partnership", "two-handed", "three-handed")


class Broken(AssertionError):
    def __init__(self, seed, only, cause, trace):
        options = [f"--seeds {seed}", *(f"--only {kind}" for kind in only), "--trace"]
        super().__init__(
            "\n".join(
                [
                    *trace[-15:],
                    f"seed {seed}: {type(cause).__name__}: {cause}",
                    f"replay it with: python -m tests.simulation {' '.join(options)}",
                ]
            )
        )
        self.trace = trace


def simulate(seed, client, edits=(), only=()):
    """Run on the Redis of `client`, which is emptied first. Returns the trace."""
    world, source = World(seed), Random(f"secrets {seed}")
    seeded = mock.patch.multiple(
        secrets,
        token_hex=lambda size: source.randbytes(size).hex(),
        token_urlsafe=lambda size: source.randbytes(size).hex(),
        randbits=source.getrandbits,
    )
    some_are_long = mock.patch.object(open_match, "_LONG_MATCH_GAMES", 3)
    with seeded, some_are_long, capture_logs([world.hear_log]):
        try:
            return world.loop.run(world.live(client, edits, only))
        except Exception as cause:
            raise Broken(seed, only, cause, world.trace) from cause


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
        self._has_rulings = seed % 4 == 2
        """With them come formats that follow the results."""
        self._has_ladder = seed % 3 == 0
        """And challenges."""
        self.lossy = 0.0
        """The chance that a task goes astray."""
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

    async def live(self, client, edits, only):
        self.server = Server(self, client, edits)
        self.promises = Promises(self)
        self.store = Store(Database(Link(self)))
        await open_store(self.store)
        await leagues.update(self.store, leagues.MAIN, _NO_LADDER)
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
        if self._has_ladder:
            await leagues.update(self.store, self.random.choice(_GAMES), _LADDER)
        creating = self.organiser.spawn(self._create_seasons())
        meddling = self.organiser.spawn(meddle(self, STORM_SECONDS * self._has_rulings))
        challenging = self.organiser.spawn(challenge(self, STORM_SECONDS * self._has_ladder))
        await Faults(self, only).rage(STORM_SECONDS)
        self.note("calm")
        try:
            async with asyncio.timeout(CALM_SECONDS):
                await creating
                await meddling
                await challenging
                await resume_all(self.store)
                await self._stop_the_ladder()
                await self._until_finished()
                await self._check_the_tables()
                await folding.rebuild(self.store)
                await self._check_the_tables()
        except TimeoutError:
            raise AssertionError("the matches did not all end") from None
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
        settings = _LADDER if self._has_ladder else _NO_LADDER
        await leagues.update(self.store, MIRRORED_LEAGUE, settings)
        await self.store.leagues.enter(await leagues.find(self.store, MIRRORED_LEAGUE), self.bots)
        await create_season(self.store, "mirrored season", MIRRORED_LEAGUE, games=4, cycles=2)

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
            options = {"games": games, "allowance": _ALLOWANCE_SECONDS}
            if self._has_rulings and league != "three-handed":
                options["format"] = self.random.choice([Swiss(), Knockout()])
            while True:
                try:
                    await create_season(self.store, *details, **options)
                except Unavailable:
                    await asyncio.sleep(1)
                    continue
                except AlreadyExists:
                    pass
                break
            await asyncio.sleep(self.random.uniform(0, STORM_SECONDS / 2))

    async def _stop_the_ladder(self):
        if self._has_ladder:
            for league in await self.store.leagues.all():
                await leagues.update(self.store, league.name, _NO_LADDER)
            await asyncio.sleep(_LATEST_WRITE_SECONDS)

    async def _until_finished(self):
        while True:
            states = {season.state for season in await seasons.list_all(self.store)}
            if (
                states == {seasons_pb2.SEASON_STATE_FINISHED}
                and not await self.store.seasons.open()
                and not self.promises.unsettled
                and not await self.store.results.after(await self._folded(), 1)
            ):
                return
            await asyncio.sleep(1)

    async def _folded(self):
        return (await self.store.projections.checkpoint()).position

    async def _check_the_tables(self):
        """They are what a fold of the log gives, one entry at a time."""
        store, results = self.store, self.promises.results
        log = [entry async for entry in store.results.entries()]
        ladders, shifts = defaultdict(dict), {}
        for entry in log:
            result = results[entry.match]
            if isinstance(entry, Result):
                shifts[entry.match] = rate_noting_changes(ladders[result.league], result)
            elif isinstance(entry, Void):
                unrate(ladders[result.league], result, shifts[entry.match])
        for league in await store.leagues.all():
            stored = await store.projections.ladder(league.id)
            assert stored == ladders[league.id], "a ladder is not the log's"
        void = {entry.match for entry in log if isinstance(entry, Void)}
        for season in await store.seasons.all():
            await self._check_the_pairings(season)
            totals, versus = Counter(), Counter()
            for result in (each for each in results.values() if each.season == season.id):
                totals.update({folding.SETTLED: 1, folding.VOID: result.match in void})
                if result.match not in void:
                    totals.update(tally(result))
                    totals[folding.SET_ASIDE] += bool(result.set_aside)
                    versus.update(head_to_head(result))
            assert await store.projections.totals(season.id) == totals, (
                "standings are not the log's"
            )
            assert await store.projections.versus(season.id, [season.bots]) == versus

    async def _check_the_pairings(self, season):
        seasons, format, field = self.store.seasons, season.format, season.field
        fixtures = await seasons.fixtures(season.id, range(1, await seasons.written(season) + 1))
        for fixture in fixtures:
            entrants = self.promises.results[fixture.match].entrants
            assert tuple(each.bot for each in entrants) == fixture.bots
        drawn = [(each.round, each.bots) for each in fixtures if not each.replays]
        opening = list(format.opening(field))
        if not format.follows_results:
            assert drawn == opening, "the pairings are not the schedule's"
            return
        assert drawn[: len(opening)] == opening
        history = await read_history(self.store, season)
        assert len(drawn) >= format.owed(field, history), "a round was never written"
        if isinstance(format, Swiss):
            appearances = Counter((round, bot) for round, bots in drawn for bot in bots)
            assert set(appearances.values()) == {1}, "a round was written twice"
