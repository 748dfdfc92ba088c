"""Courses and their assignments."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from arena.league.marking import Scheme
from arena.names import fold
from arena.store.database import Command, key
from arena.store.leagues import Leagues
from arena.store.part import Transaction
from arena.store.registry import Registry
from arena.store.roster import Membership, Person
from arena.store.values import DEFAULT_COURSE, Caller, League


class Course(Struct, frozen=True):
    id: str
    name: str
    team_size: int = 0
    """The most in a team that students form."""
    closed: bool = False
    assistants: dict[str, str] = {}
    """Their names, by id."""

    @property
    def is_default(self) -> bool:
        """The default course has lists that name none. Its bots are public, and enter `main`."""
        return self.id == DEFAULT_COURSE

    @property
    def students_form_teams(self) -> bool:
        return self.team_size > 1


DEFAULT = Course(DEFAULT_COURSE, "default")


class Baseline(Struct, frozen=True):
    name: str
    bots: tuple[str, ...]
    """One for each of a student's opponents in a game. All play by the first one's upload."""
    scheme: Scheme
    hash: str = ""
    """Of that upload, from when marking begins."""


class Assignment(Struct, frozen=True):
    id: str
    name: str
    """With its course's, as in `ai-101-bidding`. Its leagues and seasons are named after it."""
    title: str
    """Its name within its course."""
    course: str
    league: str
    marking_league: str
    """Only staff see it. All its seasons are rounds of marking."""
    deadline: float
    start: float = 0.0
    baselines: tuple[Baseline, ...] = ()
    max_games: int = 400
    late_days: int = 0
    late_penalty: float = 0.0
    final_format: Literal["round_robin", "swiss", "none"] = "round_robin"
    released: bool = False
    extensions: dict[str, float] = {}
    """The later deadlines of some people."""
    withdrawn: dict[str, str] = {}
    """The reason, by bot."""
    had_matchmaking: bool | None = None
    """Its league's setting when practice ended. None while practice goes on."""

    @property
    def final(self) -> str:
        """The name of that season."""
        return f"{self.name}-final"

    def round_name(self, number: int) -> str:
        """The name of the season that is that round of marking."""
        return f"{self.name}-marking-{number}"

    @property
    def out_of(self) -> float:
        return sum(baseline.scheme.out_of for baseline in self.baselines)

    def is_called(self, name: str) -> bool:
        return fold(name) in (fold(self.title), fold(self.name))

    def is_shown_to(self, caller: Caller) -> bool:
        """Whether they may see the figures of a mark."""
        return caller.is_staff or self.released

    def deadline_of(self, person: Person) -> float:
        return max(self.deadline, self.extensions.get(person.id, 0))

    def team_of(self, person: Person) -> Membership:
        """That by which they are marked."""
        return person.at(self.team_fixed_at(person))

    def team_fixed_at(self, person: Person) -> float:
        """The class's deadline, unless they were not in the class then.

        If an extension moved it, a later change of teams would take the extension from the team
        that did the work, and give it to another.
        """
        in_the_class = person.joined <= self.deadline and person.at(self.deadline).owner
        return self.deadline if in_the_class else self.deadline_of(person)


def assignment_needing(season: str) -> str | None:
    """The folded name of any assignment, set or not, that would give a season this name."""
    found = re.fullmatch(r"(.+)-(final|marking-\d+)", fold(season))
    return found[1] if found else None


class Courses(Registry[Course]):
    kind = "course"
    value_type = Course

    async def add(self, course: Course) -> None:
        await self._add(course)


class Assignments(Registry[Assignment]):
    """`assignments:due` has the time at which a worker is next to look at each."""

    kind = "assignment"
    value_type = Assignment

    async def add(
        self, assignment: Assignment, practice: League, marking: League, entrants: Sequence[str]
    ) -> None:
        change, leagues = Transaction(self._database), Leagues(self._database)
        self.add_in(change, assignment)
        leagues.add_in(change, practice)
        leagues.add_in(change, marking)
        change.writes += [
            *leagues.restore_entrants({practice.id: entrants}),
            _look_at(assignment.id, 0),
        ]
        await change.commit()
        if not await self._database.call("HEXISTS", self._values, assignment.id):
            raise self._taken(assignment.name)

    async def due(self) -> dict[str, float]:
        """Each with the time that it was due."""
        now, name = await self._database.now(), key("assignments", "due")
        return dict(await self._database.call("ZRANGE", name, 0, now, "BYSCORE", "WITHSCORES"))

    async def of_course(self, course: str) -> list[Assignment]:
        return [each for each in await self.all() if each.course == course]

    async def look_again(self, course: str, seconds: float = 0) -> None:
        """Have a worker look at that course's, after a change that may call for more games."""
        for each in await self.of_course(course):
            await self._database.call(*_look_at(each.id, await self._database.now() + seconds))

    async def put_off(self, id: str, due: float, until: float) -> None:
        """Unless `look_again` has given it another time since it was `due`."""
        await self._database.run("put_off", id, repr(due), repr(until))

    def restore(self, values: Sequence[Assignment]) -> Iterator[Command]:
        yield from super().restore(values)
        yield from (_look_at(each.id, 0) for each in values)


def _look_at(id: str, time: float) -> Command:
    return "ZADD", key("assignments", "due"), time, id
