"""How much of Redis a stored game takes, with its record, its result and all that is derived.

Random bots play whole games of `partnership`, which are longer than those of any better bot.
In a season every two bots meet only once, so that no sum is shared.
"""

import asyncio
import secrets
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Annotated, Any

import typer

from arena.league import Luck
from arena.service import bots, leagues
from arena.service.play.open_match import OpenMatch
from arena.service.season import new_season
from arena.service.setup import open_store
from arena.service.tasks import Task, perform
from arena.store import Lease, Presence, Store
from arena.store.database import Database
from arena.v1.leagues_pb2 import LeagueSettings
from arena.wire.requests import season_request
from benchmarks.filled import scratch_redis
from sample_bots.random_bot import RandomBot

_LIMIT_BYTES = 2_048
_CASES = {"season, 1 game a match": 1, "season, 2 games a match": 2, "ladder matches": None}
_REFEREE = "referee"
_KEEP_DAYS = 30


def run(
    games: Annotated[int, typer.Option(min=100, help="In each case.")] = 400,
    luck: Annotated[bool, typer.Option(help="Whether the league takes luck out.")] = False,
) -> dict[str, Any]:
    """`ours` is the bytes of a game in the worst case, and `baseline` the limit."""
    cases = {name: asyncio.run(_measure(games, each, luck)) for name, each in _CASES.items()}
    worst = max(case["bytes"] for case in cases.values())
    return {
        "ours": worst,
        "baseline": _LIMIT_BYTES,
        "ratio": round(worst / _LIMIT_BYTES, 3),
        "cases": cases,
        "failures": [name for name, case in cases.items() if case["bytes"] > _LIMIT_BYTES],
    }


async def _measure(games: int, in_a_match: int | None, luck: bool) -> dict[str, Any]:
    """With no number of games `in_a_match`, the ladder makes the matches."""
    field = round((2 * games / (in_a_match or 4)) ** 0.5) + 1
    async with scratch_redis() as (database, _):
        await open_store(store := Store(database))
        ids = await _enrol(store, field)
        await leagues.update(store, "", LeagueSettings(matchmaking=not in_a_match))
        before, played, random = await _sizes(database), 0, Random(1)
        if in_a_match:
            await new_season.create(store, season_request("spring", (), games=in_a_match))
        while (in_a_match or played < games) and (leases := await _next_leases(store, ids)):
            for lease in leases:
                played += await _play(store, lease, random, luck)
        await _work(store, Task.RATE)
        grown = await _sizes(database) - before
    return {
        "bytes": round(grown.total() / played),
        "games": played,
        "by_kind": {kind: size // played for kind, size in grown.most_common() if size >= played},
    }


async def _enrol(store: Store, count: int) -> Sequence[str]:
    for number in range(count):
        await bots.register(store, f"sample-bot-{number}")
    for bot in await store.bots.all():
        await bots.introduce(store, bot.id, secrets.token_hex(6), ())
    return [bot.id for bot in await store.bots.all()]


async def _next_leases(store: Store, ids: Sequence[str]) -> list[Lease]:
    await store.referees.beat(_REFEREE, "", Presence(dict.fromkeys(ids, 4)))
    for task in (Task.RATE, Task.SCHEDULE, Task.MATCHMAKE):
        await _work(store, task)
    return await store.referees.leases(_REFEREE, 0)


async def _work(store: Store, task: Task) -> None:
    tasks = [task]
    while tasks:
        await perform(store, tasks.pop(), tasks.append)


async def _play(store: Store, lease: Lease, random: Random, luck: bool) -> int:
    """Returns how many games. Any luck is made up, but as long as the real thing."""
    opened, player = await OpenMatch.open(store, lease), RandomBot()
    nonces = [secrets.token_hex(16) for _ in opened.bots]
    opened.propose([bot.version for bot in opened.bots], nonces)
    await opened.begin(match := opened.match())
    while not match.over:
        timed = match.next_game()
        timed.deal(opened.attempts)
        while (seat := timed.game.seat) is not None:
            timed.answer(player.move(timed.game.view(seat)), random.uniform(0, 0.01))
    result, record = opened.outcome(match, await store.now())
    await opened.finish(result, record, keep_days=_KEEP_DAYS)
    if luck:
        shares = [round(random.gauss(0, 0.2), 5) for _ in result.games]
        await store.amendments.add(Luck(result.match, tuple((each, -each) for each in shares)))
    return len(result.games)


async def _sizes(database: Database) -> Counter[str]:
    """By the words of the keys, without their ids."""
    sizes: Counter[str] = Counter()
    for name in await database.call("KEYS", "*"):
        kind = " ".join(word for word in name.split(":")[1:] if word.isalpha())
        sizes[kind] += await database.call("MEMORY USAGE", name, "SAMPLES", 0)
    return sizes
