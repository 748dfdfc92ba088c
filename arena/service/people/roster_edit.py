"""One change to a course's people and teams, which is made whole or not at all."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from msgspec.structs import replace

from arena.names import fold
from arena.service.leagues import leagues_for_new_bots
from arena.store import Bot, Course, Owner, Store
from arena.store.roster import Census, Person, RosterChange
from arena.store.values import course_of_bots


@dataclass
class RosterEdit:
    store: Store
    course: Course
    census: Census
    """It has the course's people alone."""
    now: float
    change: RosterChange = field(default_factory=RosterChange)

    @classmethod
    async def begin(cls, store: Store, course: Course) -> Self:
        census = await store.roster.census()
        return cls(store, course, census.within(course.id), await store.now())

    async def commit(self) -> bool:
        """False if somebody else has made a change since this one began."""
        return await self.store.roster.write(self.census, self.change)

    async def add_bots(self, names: Sequence[str]) -> list[Bot]:
        """Each with an owner of its own."""
        owners = await self.store.roster.new_ids("owners", len(names))
        bots = await self.store.roster.new_ids("bots", len(names))
        # Bots are listed in the order of their ids, which must not be that of the class list.
        ids = secrets.SystemRandom().sample(list(zip(owners, bots, strict=True)), len(names))
        course = course_of_bots(self.course.id)
        taken = {fold(owner.name) for owner in self.census.owners}
        leagues = await leagues_for_new_bots(self.store, self.course.id)
        added = []
        for name, (owner_id, bot_id) in zip(names, ids, strict=True):
            owner = Owner(str(owner_id), owner_name("entry", owner_id, taken), 1, course=course)
            added.append(bot := Bot(str(bot_id), name, owner=owner.id, course=course))
            self.change.owners.append((None, owner))
            self.change.bots.append((None, bot))
            self.change.entries += [(league, bot.id) for league in leagues]
        return added

    async def retire_unused(self, deserted: Iterable[Bot]) -> None:
        """One that has been used stays in play, since a deadline may have caught it."""
        leagues = await self.store.leagues.all()
        for bot in deserted:
            if not (bot.version or bot.retired or await self.store.uploads.versions(bot.id)):
                self.change.bots.append((bot, replace(bot, retired=True)))
                self.change.withdrawals += [(league, bot.id) for league in leagues]

    def bots_of(self, owner: str) -> list[Bot]:
        return [bot for bot in self.census.bots if bot.owner == owner]

    def move(self, person: Person, owner: str, team: str) -> None:
        self.change.people.append(replace(person.ending(self.now), owner=owner, team=team))


def owner_name(kind: str, id: str | int, taken: set[str]) -> str:
    """It says nothing of anybody, since signing up tells whether an owner's name is taken."""
    name = f"{kind}-{id}"
    return f"{name}-{secrets.token_hex(4)}" if name in taken else name
