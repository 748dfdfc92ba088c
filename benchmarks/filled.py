"""An arena of 1,000 bots with a long log, on a Redis of its own.

It first plays some seasons for real, but for the cards. Those results are then copied inside Redis,
since rating a million one by one would take minutes: the log and its indexes get their full size,
and the copies move no rating.
"""

import asyncio
import os
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from random import Random
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

from arena.errors import Unavailable
from arena.league import Entrant, GameResult, Result
from arena.league.formats import Format
from arena.league.results import Conduct
from arena.process import collect_seldom
from arena.service import bots, leagues
from arena.service.play.placement import place_fixtures
from arena.service.rating import ratings
from arena.service.rating.folding import fold_results
from arena.service.season import new_season
from arena.service.season.scheduling import write_fixtures
from arena.service.setup import open_store
from arena.stack.guarded_process import GuardedProcess
from arena.stack.redis_server import own_redis
from arena.store import Fixture, Lease, Presence, Season, Store
from arena.store.database import Database, connect
from arena.store.fits import FitScope
from arena.wire.requests import season_request

BOTS = [f"bot {number}" for number in range(1_000)]

_FIRST_FIELD = 10
_REFEREE = "referee"
_CONDUCT = (Conduct(hands=24, made=4, set=2, spent_ms=900, moves=330),) * 2
_COPY = """
local season, count = ARGV[1], tonumber(ARGV[2])
local shift = redis.call('HRANDFIELD', 'arena:tables:shifts', 1, 'WITHVALUES')[2]
for number, entry in ipairs(redis.call('XRANGE', 'arena:log', '-', '+', 'COUNT', count)) do
  local position = redis.call('XADD', 'arena:log', '*', unpack(entry[2]))
  redis.call('HSET', 'arena:season:' .. season .. ':results', number, position)
  redis.call('HSET', 'arena:tables:shifts', season .. '-' .. number, shift)
  redis.call('SET', 'arena:tables:position', position)
end
"""
_COPIES_AT_ONCE = 4_000


class Filled:
    """The benchmark is its referee and its worker."""

    def __init__(self, database: Database, url: str) -> None:
        self.store, self.url = Store(database), url
        self.random = Random(1)
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timing(self, step: str, times: int = 1) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[step].append((time.perf_counter() - start) / times)

    async def begin(self, names: Sequence[str], name: str, format: Format | None = None) -> Season:
        await new_season.create(self.store, season_request(name, names, format=format))
        await self._schedule()
        return await self.store.seasons.named(name)

    async def play(
        self, names: Sequence[str], name: str = "", format: Format | None = None
    ) -> None:
        """A whole season, by default a round robin, with all that can be at once."""
        season = await self.begin(names, name or f"season {self.random.random()}", format)
        while owed := await self._unsettled(season):
            with self.timing("place a match", owed):
                leases = await self.place(season, tables=owed)
            if len(leases) != owed:
                raise RuntimeError(f"{len(leases)} of {owed} matches were placed")
            await self.settle(season, leases)
            await self._schedule()

    async def place(self, season: Season, tables: int) -> list[Lease]:
        await self.store.referees.beat(_REFEREE, "", Presence(dict.fromkeys(season.bots, tables)))
        while await place_fixtures(self.store):
            pass
        return await self.store.referees.leases(_REFEREE, 0)

    async def settle(self, season: Season, leases: Sequence[Lease]) -> None:
        store, numbers = self.store, [int(lease.match.partition("-")[2]) for lease in leases]
        results = [
            self._result(season, each) for each in await store.seasons.fixtures(season.id, numbers)
        ]
        with self.timing("rate a result", len(leases)):
            pairs = zip(leases, results, strict=True)
            await asyncio.gather(*(store.matches.finish(each, 0, end, b"") for each, end in pairs))
            while await fold_results(store):
                pass

    async def publish(self) -> None:
        await ratings.publish(
            self.store, FitScope("league", (await leagues.find(self.store, "")).id)
        )

    async def _schedule(self) -> None:
        while await write_fixtures(self.store):
            pass

    async def _unsettled(self, season: Season) -> int:
        counts = await self.store.seasons.counts(season)
        return counts.written - counts.settled

    def _result(self, season: Season, fixture: Fixture) -> Result:
        entrants, now = tuple(Entrant(bot, "1") for bot in fixture.bots), time.time()
        places = self.random.choices([(1, 2), (2, 1)], k=2)
        games = tuple(GameResult(each, (1_000, 1_000), 6, True) for each in places)
        ids = fixture.match, season.league, season.id
        return Result(*ids, entrants, games, (0, 0), now, now, "", conduct=_CONDUCT)


@asynccontextmanager
async def filled(results: int, *, durable: bool = True) -> AsyncIterator[Filled]:
    """Where only reads are timed, it need not be `durable`."""
    collect_seldom()
    async with scratch_redis() as (database, url):
        arena = Filled(database, url)
        await open_store(store := arena.store)
        for name in BOTS:
            await bots.register(store, name)
        for first in range(0, len(BOTS), _FIRST_FIELD):
            await arena.play(BOTS[first : first + _FIRST_FIELD])
        while (missing := results - await store.results.count()) > 0:
            await database.call("EVAL", _COPY, 0, 10**6 + missing, min(missing, _COPIES_AT_ONCE))
        await arena.publish()
        if durable:
            await database.call("CONFIG", "SET", "appendonly", "yes")
        while (await database.call("INFO", "persistence"))["aof_rewrite_in_progress"]:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        yield arena


@asynccontextmanager
async def scratch_redis() -> AsyncIterator[tuple[Database, str]]:
    """It writes nothing to the disk until it is told to, so that it can be filled quickly."""
    with TemporaryDirectory(prefix="arena-") as scratch:
        command, url = own_redis(Path(scratch))
        server = GuardedProcess(
            [*command, "--appendonly", "no"], {**os.environ, "LC_ALL": "C"}, DEVNULL
        )
        database = Database(connect(url))
        try:
            await _answer(database)
            yield database, url
        finally:
            await database.close()
            server.kill()


async def _answer(database: Database) -> None:
    async with asyncio.timeout(30):
        while True:
            with suppress(Unavailable):
                await database.call("PING")
                return
            await asyncio.sleep(0.05)
