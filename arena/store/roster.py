"""The people of class lists. Each acts for an owner, which teammates share.

All that is known of a person is one field of `people`, so that it can be erased in one step.
"""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from arena.names import fold
from arena.store.bots import Bots, entrants_key
from arena.store.database import Command, key
from arena.store.owners import Owner, Owners
from arena.store.part import StorePart, Transaction
from arena.store.tokens import add_token
from arena.store.values import Bot, Caller, League


class Person(msgspec.Struct, frozen=True):
    id: str
    name: str
    email: str = ""
    student_id: str = ""
    section: str = ""
    team: str = ""
    owner: str = ""
    former: tuple[str, ...] = ()
    """The owners that they have left, whose uploads may still be their work."""


class Census(NamedTuple):
    """What a change is planned from. Each list has the oldest first."""

    mark: str
    people: list[Person]
    owners: list[Owner]
    bots: list[Bot]


@dataclass
class RosterChange:
    """What is written at once, or not at all."""

    people: list[Person] = field(default_factory=list)
    erased: list[Person] = field(default_factory=list)
    tokens: dict[str, Person] = field(default_factory=dict)
    owners: list[tuple[Owner | None, Owner]] = field(default_factory=list)
    """Each as it was, if it is not new, and as it is to be."""
    bots: list[tuple[Bot | None, Bot]] = field(default_factory=list)
    entries: list[tuple[League, str]] = field(default_factory=list)
    withdrawals: list[tuple[League, str]] = field(default_factory=list)


class Roster(StorePart):
    transient = ("people:mark",)

    async def all(self) -> list[Person]:
        """Oldest first."""
        people = map(_decode, await self._database.call("HVALS", key("people")))
        return sorted(people, key=lambda person: int(person.id))

    async def get(self, id: str) -> Person | None:
        stored = await self._database.call("HGET", key("people"), id)
        return _decode(stored) if stored else None

    async def census(self) -> Census:
        mark = await self._database.call("GET", key("people", "mark")) or ""
        people, owners = await self.all(), await Owners(self._database).all()
        return Census(mark, people, owners, await Bots(self._database).all())

    async def new_ids(self, people: int, entries: int) -> tuple[range, range, range]:
        """For so many people, and for so many owners with a bot each."""
        wanted = {"people": people, "owners": entries, "bots": entries}
        lasts = await self._database.together(
            [("INCRBY", key(kind, "count"), count) for kind, count in wanted.items()]
        )
        first, second, third = (
            range(last - count + 1, last + 1)
            for last, count in zip(lasts, wanted.values(), strict=True)
        )
        return first, second, third

    async def write(self, census: Census, change: RosterChange) -> bool:
        """False if something that the change rests on is no longer as in the census."""
        transaction = Transaction(self._database)
        writes = transaction.writes = [*_of_people(change), *_of_leagues(change)]
        for kind, pairs in (("owners", change.owners), ("bots", change.bots)):
            names = key(kind, "names")
            for before, after in pairs:
                if before:
                    # Another release may have spelt the same value in another way.
                    stored = await transaction.read("HGET", key(kind), before.id)
                    if msgspec.json.decode(stored, type=type(before)) != before:
                        return False
                    writes.append(("HDEL", names, fold(before.name)))
                if not before or fold(before.name) != fold(after.name):
                    transaction.expect(None, "HGET", names, fold(after.name))
                writes.append(("HSET", key(kind), after.id, _encode(after)))
                writes.append(("HSET", names, fold(after.name), after.id))
        writes += [("SADD", key("owner", bot.owner, "bots"), bot.id) for _, bot in change.bots]
        mark = secrets.token_hex(8)
        return bool(await self._database.run("roster", census.mark, mark, transaction.encoded()))

    def restore(self, people: Iterable[Person]) -> Iterator[Command]:
        """They are given oldest first."""
        for person in people:
            yield "HSET", key("people"), person.id, _encode(person)
            yield "SET", key("people", "count"), person.id


def _of_people(change: RosterChange) -> Iterable[Command]:
    yield from (("HDEL", key("people"), each.id) for each in change.erased)
    yield from (("HSET", key("people"), each.id, _encode(each)) for each in change.people)
    for token, person in change.tokens.items():
        yield from add_token(token, Caller("owner", person=person.id))


def _of_leagues(change: RosterChange) -> Iterable[Command]:
    yield from (("SADD", entrants_key(league.id), bot) for league, bot in change.entries)
    yield from (("SREM", entrants_key(league.id), bot) for league, bot in change.withdrawals)


_encode = msgspec.json.encode
_decode = msgspec.json.Decoder(Person).decode
