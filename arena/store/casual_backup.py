"""Casual matches, as a backup holds them. Each that has a result is written beside that.

What the pairing remembers is left out: it starts again, as do the misses of bots that reconnect.
"""

from collections.abc import Iterator

import msgspec

from arena.store.casual import DAY_SECONDS, CasualMatches, day_key, writing
from arena.store.database import Command, Database, key
from arena.store.values import Fixture, FixtureTerms


class Casual(msgspec.Struct, frozen=True):
    count: int = 0
    """No id is given twice, even if its match never ended."""
    terms: dict[str, FixtureTerms] = {}
    at: float = 0.0
    spent: dict[str, int] = {}
    """Of the budgets of that moment's day."""


async def read_casual(database: Database) -> Casual:
    """Read it after the length of the log, so that it has all that those results need."""
    now = float(await database.run("now"))
    terms = await database.call("HGETALL", key("casual", "terms"))
    spent = await database.call("HGETALL", day_key(now))
    return Casual(
        await CasualMatches(database).count(),
        {id: msgspec.json.decode(each, type=FixtureTerms) for id, each in terms.items()},
        now,
        {budget: int(amount) for budget, amount in spent.items()},
    )


def restoring_casual(casual: Casual) -> Iterator[Command]:
    if casual.count:
        yield "SET", key("casual", "count"), casual.count
    for budget, amount in casual.spent.items():
        yield "HSET", day_key(casual.at), budget, amount
    yield "EXPIRE", day_key(casual.at), DAY_SECONDS


def reopening(fixture: Fixture, terms: FixtureTerms) -> list[Command]:
    """Have it wait again, for its result."""
    return [*writing(fixture, terms), ("SADD", key("casual", "waiting"), fixture.match)]
