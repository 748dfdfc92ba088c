"""Changes to teams that no class list makes: by students themselves, and by staff."""

import secrets
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from arena.errors import Forbidden, NotFound, OverLimit, Refused, quoted
from arena.limits import limits
from arena.names import fold
from arena.service.access import new_code, plain_code
from arena.service.people import courses, roster
from arena.service.people.aliases import alias
from arena.service.people.roster_edit import RosterEdit
from arena.service.people.roster_plan import by_owner, main_bot, person_to_wire
from arena.store import Caller, Course, Store
from arena.store.roster import Membership, Person
from arena.v1 import courses_pb2, roster_pb2


async def show(store: Store, caller: Caller) -> courses_pb2.Team:
    course = await _course_of(store, caller)
    people = await store.roster.of_course(course.id)
    me, code = _person(people, caller.person), ""
    if course.students_form_teams and not course.closed:
        owner = await store.owners.update(me.owner, lambda o: replace(o, code=o.code or new_code()))
        code = owner.code
    return courses_pb2.Team(
        course=course.name,
        name=me.team,
        bot=main_bot(await store.bots.of_owner(me.owner)).name,
        members=[each.name for each in _members(people, me.owner)],
        code=code,
        max_size=course.team_size,
    )


async def join(store: Store, caller: Caller, code: str) -> courses_pb2.Team:
    while True:
        edit, me = await _edit_by_student(store, caller)
        by_code = {plain_code(each.code): each for each in edit.census.owners if each.code}
        owner = by_code.get(plain_code(code))
        if not owner or not (team := _members(edit.census.people, owner.id)):
            raise NotFound("no team of your course has that code: it changes when somebody leaves")
        if me in team:
            break
        if len(team) >= edit.course.team_size:
            raise Refused(f"that team is full: a team has at most {edit.course.team_size}")
        name = team[0].team or main_bot(edit.bots_of(owner.id)).name
        edit.change.people += [replace(each, team=name) for each in team if each.team != name]
        edit.move(me, owner.id, name)
        if await _commit_leaving(edit, me):
            break
    return await show(store, caller)


async def leave(store: Store, caller: Caller) -> courses_pb2.Team:
    while True:
        edit, me = await _edit_by_student(store, caller)
        if _members(edit.census.people, me.owner) == [me]:
            break
        await _set_alone(edit, [me])
        if await _commit_leaving(edit, me):
            break
    return await show(store, caller)


async def regroup(store: Store, name: str) -> courses_pb2.Course:
    courses.require_open(course := await courses.find(store, name))
    while True:
        edit = await RosterEdit.begin(store, course)
        people, bots = edit.census.people, by_owner(edit.census.bots)
        sizes = Counter(person.owner for person in people)
        moving = [
            each
            for each in people
            if each.team or sizes[each.owner] > 1 or main_bot(bots[each.owner]).version
        ]
        await _set_alone(edit, moving)
        await edit.retire_unused(bot for id in {p.owner for p in moving} for bot in bots[id])
        if await edit.commit():
            return await courses.report(store, course)


async def drop(store: Store, who: str, course: str = "") -> roster_pb2.Person:
    while True:
        edit, person = await _edit_by_staff(store, who, course)
        if not person.dropped:
            edit.change.people.append(person := replace(person.ending(edit.now), dropped=edit.now))
        if await edit.commit():
            break
    await store.tokens.revoke([Caller("owner", person=person.id)])
    await _lock_out(store, person.owner)
    return person_to_wire(person, main_bot(edit.bots_of(person.owner)).name)


async def correct(store: Store, request: roster_pb2.CorrectTeamRequest) -> roster_pb2.Person:
    while True:
        edit, person = await _edit_by_staff(store, request.who, request.course)
        time = await _deadline(store, request.at, person)
        if time >= edit.now:
            raise Refused("that deadline has not passed, so it goes by the present teams")
        own = main_bot(edit.bots_of(person.owner))
        bot = await store.bots.named(request.bot) if request.bot else own
        if not (theirs := [each for each in edit.census.people if bot.owner in each.owners]):
            raise Refused(f"{quoted(bot.name)} is no student's bot in {quoted(edit.course.name)}")
        memberships = [*(each.at(time) for each in theirs), Membership(person.owner, person.team)]
        team = next((each.team for each in memberships if each.owner == bot.owner), "")
        edit.change.people.append(person.corrected(Membership(bot.owner, team, time)))
        if await edit.commit():
            break
    await store.assignments.look_again(person.course)
    return person_to_wire(replace(person, team=team), bot.name)


async def _deadline(store: Store, name: str, person: Person) -> float:
    for each in await store.assignments.of_course(person.course):
        if each.is_called(name):
            return each.team_fixed_at(person)
    if season := await store.seasons.find(name):
        return season.teams_at
    raise NotFound(f"there is no assignment or season named {quoted(name)}")


async def _course_of(store: Store, caller: Caller) -> Course:
    if not caller.person:
        raise Forbidden("teams are for students, and that token is of nobody on a class list")
    return await store.courses.get(caller.course)


async def _edit_by_student(store: Store, caller: Caller) -> tuple[RosterEdit, Person]:
    courses.require_open(course := await _course_of(store, caller))
    if not course.students_form_teams:
        raise Forbidden(f"in {quoted(course.name)} the staff make the teams")
    edit = await RosterEdit.begin(store, course)
    me = _person(edit.census.people, caller.person)
    if len(me.history) >= (most := limits().team_changes):
        raise OverLimit(f"a student changes team at most {most:,} times: ask the staff")
    return edit, me


async def _edit_by_staff(store: Store, who: str, course: str) -> tuple[RosterEdit, Person]:
    found = await roster.find(store, who, course)
    edit = await RosterEdit.begin(store, await store.courses.get(found.course))
    return edit, _person(edit.census.people, found.id)


def _person(people: Sequence[Person], id: str) -> Person:
    if not (person := next((each for each in people if each.id == id), None)):
        raise NotFound("that person has been erased")
    return person


def _members(people: Sequence[Person], owner: str) -> list[Person]:
    return [each for each in people if each.owner == owner and not each.dropped]


async def _set_alone(edit: RosterEdit, people: Sequence[Person]) -> None:
    taken, names = {fold(bot.name) for bot in edit.census.bots}, []
    for person in people:
        names.append(name := alias(secrets.token_hex(), "", taken, [person]))
        taken.add(name)
    for person, bot in zip(people, await edit.add_bots(names), strict=True):
        edit.move(person, bot.owner, "")


async def _commit_leaving(edit: RosterEdit, leaver: Person) -> bool:
    if not any(each.owner == leaver.owner for each in edit.census.people if each != leaver):
        await edit.retire_unused(edit.bots_of(leaver.owner))
    if done := await edit.commit():
        await _lock_out(edit.store, leaver.owner)
    return done


async def _lock_out(store: Store, owner: str) -> None:
    """Somebody who has left a team may know its code, and tokens of its bot."""
    await store.owners.update(owner, lambda stored: replace(stored, code=""))
    await store.tokens.revoke(Caller("bot", bot.id) for bot in await store.bots.of_owner(owner))
