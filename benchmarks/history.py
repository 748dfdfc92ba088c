"""Whether placing a match, rating a result and reading the ladder slow down as the log grows.

Two arenas of 1,000 bots take turns, each on a Redis of its own. Each first plays some seasons for
real, but for the cards. Those results are then copied inside Redis, since rating a million one by
one would take minutes: the log and its indexes get their full size, and the copies move no rating.
"""

import asyncio
import os
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from random import Random
from statistics import median
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from arena.client.seasons import season_request
from arena.errors import Unavailable
from arena.league import Entrant, GameResult, Result
from arena.service import bots, leagues, new_season, ratings
from arena.service.folding import fold_results
from arena.service.placement import place_fixtures
from arena.service.scheduling import write_fixtures
from arena.service.setup import open_store
from arena.stack import own_redis
from arena.stack.process import GuardedProcess
from arena.store import Fixture, Presence, Store
from arena.store.database import Database, connect
from arena.store.fits import Scope

_BOTS = [f"bot {number}" for number in range(1_000)]
_FIRST_FIELD, _FIELD = 10, 20
_ROUNDS = 9
_REFEREE = "referee"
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


def run(
    results: Annotated[int, typer.Option(min=100_000, help="In the longer log.")] = 1_000_000,
) -> dict[str, Any]:
    """`ours` and `baseline` are the microseconds of the step that slows most with a longer log."""
    short, long = asyncio.run(_measure(results))
    ratios = {step: round(long[step] / short[step], 2) for step in short}
    worst = max(ratios, key=ratios.__getitem__)
    return {
        "ours": long[worst],
        "baseline": short[worst],
        "ratio": ratios[worst],
        "steps": {
            step: {"ours": long[step], "baseline": short[step], "ratio": ratio}
            for step, ratio in ratios.items()
        },
    }


async def _measure(results: int) -> list[dict[str, float]]:
    async with _arena(results // 10) as short, _arena(results) as long:
        for _ in range(_ROUNDS):
            for arena in (short, long):
                await arena.play(arena.random.sample(_BOTS, _FIELD))
                with arena.timing("read the ladder"):
                    await ratings.ladder(arena.store, "")
    return [
        {step: round(median(each[-_ROUNDS:]) * 1e6, 1) for step, each in arena.seconds.items()}
        for arena in (short, long)
    ]


class _Arena:
    def __init__(self, database: Database) -> None:
        self.store = Store(database)
        self.random = Random(1)
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timing(self, step: str, times: int = 1) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[step].append((time.perf_counter() - start) / times)

    async def play(self, names: Sequence[str]) -> None:
        """A round robin, all at once."""
        store, name = self.store, f"season {self.random.random()}"
        matches = (await new_season.create(store, season_request(name, names, ""))).fixtures
        season = await store.seasons.named(name)
        while await write_fixtures(store):
            pass
        await store.referees.beat(_REFEREE, "", Presence(dict.fromkeys(season.bots, len(names))))
        with self.timing("place a match", matches):
            await place_fixtures(store)
        leases = await store.referees.leases(_REFEREE, 0)
        if len(leases) != matches:
            raise RuntimeError(f"{len(leases)} of {matches} matches were placed")
        fixtures = await store.seasons.fixtures(season.id, range(1, matches + 1))
        results = {each.match: self._result(season.league, each) for each in fixtures}
        with self.timing("rate a result", matches):
            await asyncio.gather(
                *(store.matches.finish(each, 0, results[each.match], b"") for each in leases)
            )
            while await fold_results(store):
                pass
        await write_fixtures(store)  # This closes the season.

    def _result(self, league: str, fixture: Fixture) -> Result:
        entrants = tuple(Entrant(bot, "1") for bot in fixture.bots)
        places = self.random.choices([(1, 2), (2, 1)], k=2)
        games = tuple(GameResult(each, (1_000, 1_000), 6, True) for each in places)
        now = time.time()
        return Result(fixture.match, league, fixture.season, entrants, games, (0, 0), now, now, "")


@asynccontextmanager
async def _arena(results: int) -> AsyncIterator[_Arena]:
    async with _redis() as database:
        arena = _Arena(database)
        await open_store(store := arena.store)
        for name in _BOTS:
            await bots.register(store, name)
        for first in range(0, len(_BOTS), _FIRST_FIELD):
            await arena.play(_BOTS[first : first + _FIRST_FIELD])
        while missing := results - await store.results.count():
            await database.call("EVAL", _COPY, 0, 10**6 + missing, min(missing, _COPIES_AT_ONCE))
        await ratings.publish(store, Scope("league", (await leagues.find(store, "")).id))
        await database.call("CONFIG", "SET", "appendonly", "yes")
        while (await database.call("INFO", "persistence"))["aof_rewrite_in_progress"]:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        yield arena


@asynccontextmanager
async def _redis() -> AsyncIterator[Database]:
    """It writes nothing to the disk until it is told to, so that it can be filled quickly."""
    with TemporaryDirectory(prefix="arena-") as scratch:
        command, url = own_redis(Path(scratch))
        server = GuardedProcess(
            [*command, "--appendonly", "no"], {**os.environ, "LC_ALL": "C"}, DEVNULL
        )
        database = Database(connect(url))
        try:
            await _answer(database)
            yield database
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
