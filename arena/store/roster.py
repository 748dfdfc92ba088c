"""The people of class lists. Each acts for an owner, which teammates share.

All that is known of a person is one field of `people`, so that it can be erased in one step.
"""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf, nextafter
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from arena.names import fold
from arena.store.bots import Bots
from arena.store.database import Command, key
from arena.store.leagues import entrants_key
from arena.store.owners import Owner, Owners
from arena.store.part import StorePart, Transaction
from arena.store.tokens import add_token
from arena.store.values import DEFAULT_COURSE, Bot, Caller, League


class Membership(NamedTuple):
    """The team that somebody was in, up to a time. It has no owner while they were in none."""

    owner: str
    team: str
    until: float = inf


class Person(msgspec.Struct, frozen=True):
    """A place on one class list. Somebody who takes two courses has two, with a token for each."""

    id: str
    name: str
    email: str = ""
    student_id: str = ""
    section: str = ""
    team: str = ""
    owner: str = ""
    former: tuple[str, ...] = ()
    """The owners that they left under release 0.1.0, which kept no times."""
    course: str = DEFAULT_COURSE
    joined: float = 0.0
    dropped: float = 0.0
    """When they were dropped from the course, if they have been."""
    history: tuple[Membership, ...] = ()
    """Oldest first. Grades go by these, so that no later change reaches a deadline."""

    @property
    def owners(self) -> set[str]:
        """All that they have acted for, whose uploads may be their work."""
        return {self.owner, *self.former, *(each.owner for each in self.history)} - {""}

    def at(self, time: float) -> Membership:
        present = Membership("", "") if self.dropped else Membership(self.owner, self.team)
        return next((each for each in self.history if time <= each.until), present)

    def ending(self, now: float) -> "Person":
        """With their present membership in their history, for it is about to change."""
        return replace(self, history=(*self.history, self.at(inf)._replace(until=now)))

    def corrected(self, member: Membership) -> "Person":
        """As if they had been in that team at the one moment at which it ends."""
        earlier = [each for each in self.history if each.until < member.until]
        later = [each for each in self.history if each.until > member.until]
        just_before = self.at(member.until)._replace(until=nextafter(member.until, 0))
        return replace(self, history=(*earlier, just_before, member, *later))


class Census(NamedTuple):
    """What a change is planned from. Each list has the oldest first."""

    revision: str
    """It changes with every write to the roster."""
    people: list[Person]
    owners: list[Owner]
    bots: list[Bot]

    def within(self, course: str) -> "Census":
        """With the people of that course alone."""
        return self._replace(people=[each for each in self.people if each.course == course])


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

    async def of_course(self, course: str) -> list[Person]:
        return [person for person in await self.all() if person.course == course]

    async def course_of(self, owner: Owner) -> str:
        """Empty if it is in none. Only its people tell that an owner is in the default course."""
        people = [] if owner.course else await self.of_course(DEFAULT_COURSE)
        is_listed = any(each.owner == owner.id and not each.dropped for each in people)
        return DEFAULT_COURSE if is_listed else owner.course

    async def get(self, id: str) -> Person | None:
        stored = await self._database.call("HGET", key("people"), id)
        return _decode(stored) if stored else None

    async def census(self) -> Census:
        revision = await self._database.call("GET", key("people", "mark")) or ""
        people, owners = await self.all(), await Owners(self._database).all()
        return Census(revision, people, owners, await Bots(self._database).all())

    async def new_ids(self, kind: Literal["people", "owners", "bots"], count: int) -> range:
        last = await self._database.call("INCRBY", key(kind, "count"), count)
        return range(last - count + 1, last + 1)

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
        revisions = census.revision, secrets.token_hex(8)
        return bool(await self._database.run("roster", *revisions, transaction.encoded()))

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
