"""Holding a store to its promises, after seasons between bots that did no wrong."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from arena.errors import ArenaError
from arena.league import Result
from arena.match import unseal, verify
from arena.store import Store


class Audit(NamedTuple):
    counted: int
    """Matches that are in the log exactly once."""
    resumed: int
    """Matches that took more than one attempt."""
    wrongs: dict[str, int]
    """Each should be 0."""


def audit(redis_url: str) -> Audit:
    return asyncio.run(_audit(redis_url))


async def _audit(redis_url: str) -> Audit:
    found: Counter[str] = Counter()
    async with Store.at(redis_url) as store:
        owed = sum(each.format.owed(each.field) for each in await store.seasons.all())
        log = store.results.entries()
        results = [each async for each in log if isinstance(each, Result) and each.season]
        for result in results:
            found.update(_findings(result, await store.matches.record(result.match)))
    times = Counter(result.match for result in results)
    once = sum(count == 1 for count in times.values())
    wrongs = {name: found[name] for name in ("set_aside", "faults", "forfeits", "bad_records")}
    return Audit(
        once, found["resumed"], {"lost": owed - len(times), "doubled": len(times) - once, **wrongs}
    )


def _findings(result: Result, data: bytes | None) -> Iterator[str]:
    if result.set_aside:
        yield "set_aside"
        return
    yield from ["faults"] * sum(result.faults)
    try:
        record, digest = unseal(data or b"")
        verify(record)
    except ArenaError:
        yield "bad_records"
        return
    if digest != result.digest:
        yield "bad_records"
    yield from ("forfeits" for game in record.games if game.forfeit)
    if any(deal.attempt > 1 for game in record.games for deal in game.deals):
        yield "resumed"


def audit_uploads(redis_url: str, accepted: Sequence[tuple[str, str]]) -> dict[str, int]:
    """Each count should be 0. `accepted` is the bot's name and the hash of each, oldest first."""
    return asyncio.run(_audit_uploads(redis_url, accepted))


async def _audit_uploads(redis_url: str, accepted: Sequence[tuple[str, str]]) -> dict[str, int]:
    async with Store.at(redis_url) as store:
        names = {bot.id: bot.name for bot in await store.bots.all()}
        stored = [*chain(*(await store.uploads.versions_of_many(list(names))).values())]
        current = {names[bot]: hash for bot, hash in (await store.uploads.current()).items()}
    owed = Counter(accepted)
    taken = Counter((names[each.bot], each.hash) for each in stored for _ in each.times)
    return {
        "uploads_lost": (owed - taken).total(),
        "uploads_doubled": (taken - owed).total(),
        "uploads_without_verdict": sum(each.on_trial for each in stored),
        "uploads_failed": sum(each.state == "failed" for each in stored),
        "newest_not_playing": len(dict(accepted).items() - current.items()),
    }
