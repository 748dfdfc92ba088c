"""Who may know of a league or a course. To anybody else it is as if it did not exist."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

from arena.errors import NotFound, quoted
from arena.service.access import require_staff
from arena.store import Assignment, Bot, Caller, Course, Fixture, League, Season, Store
from arena.store.bots import Bots
from arena.store.courses import Assignments, Courses
from arena.store.leagues import Leagues
from arena.store.registry import Registry, T
from arena.store.seasons import Seasons


def store_seen_by(
    store: Store, caller: Caller | None, leagues: Sequence[League] | None = None
) -> Store:
    """The store, in which no name, list or match id leads to what the caller may not know of.

    Every gRPC handler and every page reads through this. What is stored still leads on by id, so a
    season that is seen can name all of its bots. Give the `leagues` that are seen, if known.
    """
    return _scoped(_Scope(store, caller, leagues))


def store_run_by(store: Store, caller: Caller | None) -> Store:
    """The store, with only what the caller may change as staff. Anybody else is refused."""
    return _scoped(_Scope(store, require_staff(caller), None, course_only=True))


async def leagues_seen_by(store: Store, caller: Caller | None) -> list[League]:
    """Oldest first. A private league is for staff, its course, its entrants and their owners.

    Show what belongs to these, rather than hide what belongs to the others: then a league that is
    newer than the answer stays hidden.
    """
    leagues = await store.leagues.all()
    if (caller and caller.role == "organiser") or not any(league.private for league in leagues):
        return leagues
    bots = await _bots_of(store, caller)
    return [
        league
        for league in leagues
        if not league.private
        or (caller and _is_of_course(league, caller))
        or (bots and bots.intersection(await store.leagues.entrants(league)))
    ]


async def is_own_marking(store: Store, caller: Caller | None, fixture: Fixture) -> bool:
    """Whether it is one of the matches behind the caller's mark, and that has been released."""
    if not (caller and (person := caller.person and await store.roster.get(caller.person))):
        return False
    league = (await store.seasons.terms_of(fixture)).league
    for assignment in await store.assignments.all():
        if assignment.marking_league == league and assignment.released:
            owner = assignment.team_of(person).owner
            return bool(owner) and any(
                b.owner == owner for b in await store.bots.get_many(fixture.bots)
            )
    return False


def _is_of_course(league: League, caller: Caller) -> bool:
    ours = bool(league.course) and league.course == caller.course
    return ours and (caller.is_staff or not league.staff_only)


async def _bots_of(store: Store, caller: Caller | None) -> set[str]:
    if caller and caller.role == "owner":
        return {bot.id for bot in await store.bots.of_owner(caller.owner)}
    return {caller.bot} if caller and caller.role == "bot" else set()


@dataclass
class _Scope:
    """Most calls look nothing up, so nothing is read until one does."""

    store: Store
    caller: Caller | None
    seen: Sequence[League] | None
    course_only: bool = False

    async def leagues(self) -> dict[str, League]:
        if self.seen is None:
            self.seen = await leagues_seen_by(self.store, self.caller)
        return {x.id: x for x in self.seen if x.course == self.course or not self.course_only}

    @property
    def course(self) -> str:
        return self.caller.course if self.caller else ""

    async def bots(self, bots: list[Bot]) -> list[Bot]:
        """The caller's own, their course's, and those that a league which is seen has had."""
        store = self.store
        unseen = {bot.id for bot in bots if not (bot.course and bot.course == self.course)}
        unseen -= await _bots_of(store, self.caller)
        if self.course_only:  # An assistant may name one as the house's bot, or as an anchor.
            unseen -= {bot.id for bot in bots if bot.is_sample}
        for league in (await self.leagues()).values() if unseen else ():
            unseen.difference_update(await store.leagues.entrants(league))
            unseen.difference_update(await store.projections.careers(league.id, unseen))
            if not unseen:
                break
        return [bot for bot in bots if bot.id not in unseen]


def _scoped(scope: _Scope) -> Store:
    store = scope.store
    if scope.caller and scope.caller.role == "organiser":
        return store
    seen = copy(store)
    seen.leagues = _Leagues(store.leagues, scope)
    seen.seasons = _Seasons(store.seasons, scope)
    seen.bots = _Bots(store.bots, scope)
    seen.courses = _Courses(store.courses, scope)
    seen.assignments = _Assignments(store.assignments, scope)
    return seen


class _Sifted(Registry[T]):
    def __init__(self, whole: Registry[T], scope: _Scope) -> None:
        vars(self).update(vars(whole))  # Its caches too.
        self._scope = scope


class _Leagues(_Sifted[League], Leagues):
    async def _sift(self, values: list[League]) -> list[League]:
        seen = await self._scope.leagues()
        return [league for league in values if league.id in seen]


class _Seasons(_Sifted[Season], Seasons):
    async def _sift(self, values: list[Season]) -> list[Season]:
        seen = await self._scope.leagues()
        return [season for season in values if season.league in seen]

    async def open(self) -> list[Season]:
        return await self._sift(await super().open())

    async def fixture(self, match: str) -> Fixture:
        fixture, scope = await super().fixture(match), self._scope
        seen = (await self.terms_of(fixture)).league in await scope.leagues()
        if not (seen or await is_own_marking(scope.store, scope.caller, fixture)):
            raise NotFound(f"there is no match {quoted(match)}")
        return fixture


class _Bots(_Sifted[Bot], Bots):
    async def _sift(self, values: list[Bot]) -> list[Bot]:
        return await self._scope.bots(values)


class _Courses(_Sifted[Course], Courses):
    async def _sift(self, values: list[Course]) -> list[Course]:
        return [course for course in values if course.id == self._scope.course]


class _Assignments(_Sifted[Assignment], Assignments):
    async def _sift(self, values: list[Assignment]) -> list[Assignment]:
        return [each for each in values if each.course == self._scope.course]
