"""Courses, and their assistants."""

import secrets
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from arena.errors import InvalidInput, NotFound, Refused, either, quoted
from arena.names import check_name, fold
from arena.service.access import new_token, require_organiser
from arena.store import Assignment, Caller, Course, Store
from arena.store.roster import Person
from arena.v1 import courses_pb2

T = TypeVar("T", Assignment, Person)

_LARGEST_TEAM = 100


async def find(store: Store, name: str) -> Course:
    """With no name, the caller's own. For the organiser that is the oldest: the default course."""
    if name:
        return await store.courses.named(name)
    if not (seen := await store.courses.all()):
        raise NotFound("you are in no course")
    return seen[0]


async def perhaps_meant(store: Store, name: str) -> str:
    """The open courses, in words, if none was named and so the default one was taken."""
    if name or not (await find(store, name)).is_default:
        return ""
    names = [quoted(c.name) for c in await store.courses.all() if not (c.is_default or c.closed)]
    return either(names) if names else ""


async def narrowed(store: Store, found: Sequence[T], name: str) -> list[tuple[Course, T]]:
    """Those of the course that is named. With no name, those of open courses, if there are any."""
    seen = [await find(store, name)] if name else await store.courses.all()
    by_id = {course.id: course for course in seen}
    pairs = [(by_id[each.course], each) for each in found if each.course in by_id]
    return [(course, each) for course, each in pairs if not course.closed] or pairs


async def for_league(store: Store, caller: Caller, name: str) -> Course | None:
    """Only the organiser can make a league that belongs to none."""
    return await find(store, name) if name or caller.role == "assistant" else None


def require_open(course: Course) -> None:
    if course.closed:
        raise Refused(f"the course {quoted(course.name)} is closed: its term is over")


async def create(store: Store, name: str, team_size: int = 0) -> courses_pb2.Course:
    name, team_size = check_name(name), _check_team_size(team_size)
    await store.courses.add(course := Course(await store.courses.new_id(name), name, team_size))
    return await report(store, course)


async def list_all(store: Store) -> list[courses_pb2.Course]:
    return [await report(store, course) for course in await store.courses.all()]


async def update(
    store: Store, caller: Caller, request: courses_pb2.UpdateCourseRequest
) -> courses_pb2.Course:
    course = await find(store, request.course)
    size = _check_team_size(request.team_size)
    if request.HasField("closed"):
        require_organiser(caller)
        _require_named(course, "be closed")
        if request.closed:
            await close(store, course)
        else:
            await store.courses.update(course.id, lambda stored: replace(stored, closed=False))
    if request.HasField("team_size"):
        await store.courses.update(course.id, lambda stored: replace(stored, team_size=size))
    return await report(store, await store.courses.get(course.id))


async def close(store: Store, course: Course) -> None:
    await store.courses.update(course.id, lambda stored: replace(stored, closed=True))
    for league in await store.leagues.all():
        if league.course == course.id:
            await store.leagues.update(league.id, lambda stored: replace(stored, matchmaking=False))


async def add_assistant(store: Store, course_name: str, name: str) -> str:
    """Returns a new token of theirs."""
    course, name, id = await find(store, course_name), check_name(name), secrets.token_hex(8)
    _require_named(course, "have assistants")

    def with_them(stored: Course) -> Course:
        known = _assistant_id(stored, name)
        return stored if known else replace(stored, assistants=stored.assistants | {id: name})

    course = await store.courses.update(course.id, with_them)
    holder = Caller("assistant", assistant=_assistant_id(course, name), course=course.id)
    await store.tokens.add(token := new_token(), holder)
    return token


async def remove_assistant(store: Store, course_name: str, name: str) -> None:
    course = await find(store, course_name)
    if not (id := _assistant_id(course, name)):
        raise NotFound(f"{quoted(course.name)} has no assistant named {quoted(name)}")

    def without_them(stored: Course) -> Course:
        return replace(stored, assistants={k: v for k, v in stored.assistants.items() if k != id})

    await store.tokens.revoke([Caller("assistant", assistant=id)])
    await store.courses.update(course.id, without_them)


async def report(store: Store, course: Course) -> courses_pb2.Course:
    people = [each for each in await store.roster.of_course(course.id) if not each.dropped]
    return courses_pb2.Course(
        name=course.name,
        team_size=course.team_size,
        closed=course.closed,
        assistants=course.assistants.values(),
        students=len(people),
        teams=len({person.owner for person in people}),
    )


def _assistant_id(course: Course, name: str) -> str:
    return next((id for id, each in course.assistants.items() if fold(each) == fold(name)), "")


def _require_named(course: Course, to: str) -> None:
    if course.is_default:
        raise Refused(f"the default course cannot {to}: make one with `arena course create`")


def _check_team_size(size: int) -> int:
    if size > _LARGEST_TEAM:
        raise InvalidInput(f"a team has at most {_LARGEST_TEAM} students, not {size:,}")
    return size
