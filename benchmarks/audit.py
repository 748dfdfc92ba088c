"""Holding a store to its promises, after seasons between bots that did no wrong."""

import asyncio
from collections import Counter
from collections.abc import Iterator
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
