"""Setting an assignment, and what staff can do to it afterwards."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from arena.errors import AlreadyExists, InvalidInput, NotFound, OverLimit, Refused, either, quoted
from arena.games.rules import Rules
from arena.league.formats import Swiss
from arena.limits import limits
from arena.names import check_name, fold
from arena.service import leagues
from arena.service.assignments import baselines
from arena.service.assignments.marks import MarkBook
from arena.service.people import courses, roster
from arena.service.season import rulings
from arena.service.season.new_season import check_time
from arena.store import Assignment, Bot, Caller, League, Store
from arena.store.courses import assignment_needing
from arena.store.roster import Person
from arena.store.upload_folder import UploadFolder
from arena.v1 import assignments_pb2
from arena.v1.assignments_pb2 import AssignmentName, AssignmentSettings, FinalFormat, StudentMark
from arena.wire.choices import choice_from_wire, choice_to_wire
from arena.wire.times import closing_time

_MOST_LATE_DAYS = 365


async def find(store: Store, named: AssignmentName) -> Assignment:
    """With no course, it is sought in all. Of several, that of an open course is preferred."""
    called = [each for each in await store.assignments.all() if each.is_called(named.name)]
    found = await courses.narrowed(store, called, named.course)
    if not found:
        raise NotFound(f"there is no assignment {quoted(named.name)}: see `arena assignment list`")
    if len(found) > 1:
        names = either(quoted(course.name) for course, _ in found)
        raise Refused(f"several courses have a {quoted(named.name)}: give --course {names}")
    [(_, assignment)] = found
    return assignment


async def list_all(store: Store, caller: Caller, course: str) -> list[assignments_pb2.Assignment]:
    if course:
        found = await store.assignments.of_course((await courses.find(store, course)).id)
    else:
        found = await store.assignments.all()
    return [await report(store, each, caller) for each in found]


async def create(
    store: Store,
    folder: UploadFolder,
    request: assignments_pb2.CreateAssignmentRequest,
    rules: Rules,
) -> Assignment:
    courses.require_open(course := await courses.find(store, request.course))
    # Without this check, a forgotten flag would set an assignment that nobody sees.
    others = await courses.perhaps_meant(store, request.course)
    if others and not await store.roster.of_course(course.id):
        raise Refused(f"the default course has no students: give --course {others}")
    title, settings = check_name(request.name), request.settings
    if not (settings.HasField("deadline") and settings.baselines):
        raise InvalidInput("an assignment needs a --deadline, and at least one --baseline")
    name = title if course.is_default else f"{course.name}-{title}"
    practice = League("", name, rules=rules, uploads_only=True, mirrored=True)
    practice = await leagues.draft(store, practice, request.league, course)
    leagues.check_fit_for_marking(practice)
    marking = replace(
        practice, name=f"{name}-marking", staff_only=True, matchmaking=False, luck=False
    )

    id = await store.assignments.new_id(name)
    practice = replace(practice, id=await store.leagues.new_id(practice.name))
    marking = replace(marking, id=await store.leagues.new_id(marking.name))
    assignment = Assignment(id, name, title, course.id, practice.id, marking.id, deadline=0)
    for season in await store.seasons.taken_names():
        if assignment_needing(season) == fold(name):
            raise AlreadyExists(
                f"there is already a season named {quoted(season)}: "
                "give the assignment another name"
            )
    changes = await _changes(store, folder, assignment, practice, settings)
    assignment = replace(assignment, **changes)
    entrants = await leagues.students_bots(store, course.id) + baselines.practice_bots(assignment)
    await store.assignments.add(assignment, practice, marking, entrants)
    return assignment


async def update(
    store: Store, folder: UploadFolder, named: AssignmentName, settings: AssignmentSettings
) -> Assignment:
    assignment = await find(store, named)
    league = await store.leagues.get(assignment.league)
    final = choice_from_wire(FinalFormat, settings.final) or assignment.final_format
    if final != assignment.final_format and await store.seasons.find(assignment.final):
        raise Refused(f"its final has been made, as the season {quoted(assignment.final)}")
    changes = await _changes(store, folder, assignment, league, settings)

    def changed(stored: Assignment) -> Assignment:
        return baselines.keeping_versions(replace(stored, **changes), stored)

    before, assignment = assignment, await _change(store, assignment, changed)
    await store.leagues.enter(league, present := baselines.practice_bots(assignment))
    if gone := [bot for bot in baselines.practice_bots(before) if bot not in present]:
        await store.leagues.withdraw(league, gone)
    return assignment


async def extend(store: Store, named: AssignmentName, who: str, deadline: float) -> StudentMark:
    assignment = await find(store, named)
    person = await _student(store, assignment, who)
    if (closes := closing_time(check_time(deadline, "the deadline"))) < assignment.deadline:
        raise InvalidInput("an extension cannot end before the assignment's own deadline")

    def extended(stored: Assignment) -> Assignment:
        others = {id: own for id, own in stored.extensions.items() if id != person.id}
        own = {person.id: closes} if closes > stored.deadline else {}
        return replace(stored, extensions=others | own)

    book = await MarkBook.read(store, await _change(store, assignment, extended), only=person.id)
    return book.mark_of(person)


async def withdraw(store: Store, request: assignments_pb2.WithdrawFromAssignmentRequest) -> Bot:
    assignment = await find(store, request.assignment)
    reason = "" if request.undo else rulings.check_reason(request.reason)
    book = await MarkBook.read(store, assignment, with_games=False)
    named = await store.bots.find(request.who)
    if named and named.owner in book.work:
        owner = named.owner
    elif not (owner := assignment.team_of(await _student(store, assignment, request.who)).owner):
        raise Refused(f"{quoted(request.who)} had no bot at the deadline")
    bot = book.work[owner].bot

    def withdrawn(stored: Assignment) -> Assignment:
        others = {id: why for id, why in stored.withdrawn.items() if id != bot.id}
        return replace(stored, withdrawn=others | {bot.id: reason} if reason else others)

    await _change(store, assignment, withdrawn)
    if reason:
        with suppress(NotFound, Refused):  # There may be no final, or it may not be in it.
            await rulings.withdraw(store, assignment.final, bot.name, reason)
    return bot


async def marks(store: Store, caller: Caller, named: AssignmentName) -> list[StudentMark]:
    """All for staff. A student has their own, and its figures only once they are released."""
    assignment = await find(store, named)
    only = None if caller.is_staff else caller.person
    book = await MarkBook.read(store, assignment, only, with_games=assignment.is_shown_to(caller))
    return [book.mark_of(person) for person in book.people]


async def report(
    store: Store, assignment: Assignment, caller: Caller
) -> assignments_pb2.Assignment:
    league = await store.leagues.get(assignment.league)
    final = await store.seasons.find(assignment.final)
    passed = await store.now() > max(assignment.deadline, assignment.start)
    return assignments_pb2.Assignment(
        name=assignment.title,
        course=await store.courses.name(assignment.course),
        league=league.name,
        game=league.rules.name,
        settings=AssignmentSettings(
            deadline=assignment.deadline,
            start=assignment.start or None,
            baselines=[await baselines.report(store, each) for each in assignment.baselines],
            max_games=assignment.max_games,
            late_days=assignment.late_days,
            late_penalty=assignment.late_penalty,
            final=choice_to_wire(FinalFormat, assignment.final_format),
            released=assignment.released,
        ),
        out_of=assignment.out_of,
        final=final.name if final else "",
        held_up_by=await baselines.obstacle(store, assignment) if caller.is_staff else "",
        begun=passed and not await store.arrivals.count(assignment.deadline),
    )


async def _student(store: Store, assignment: Assignment, who: str) -> Person:
    return await roster.find(store, who, await store.courses.name(assignment.course))


async def _change(
    store: Store, assignment: Assignment, change: Callable[[Assignment], Assignment]
) -> Assignment:
    changed = await store.assignments.update(assignment.id, change)
    await store.assignments.look_again(changed.course)
    return changed


async def _changes(
    store: Store,
    folder: UploadFolder,
    assignment: Assignment,
    league: League,
    settings: AssignmentSettings,
) -> dict[str, Any]:
    """The fields that the settings give. Once all are found sound, new baselines are made."""
    given = {field.name: value for field, value in settings.ListFields()}
    if "deadline" in given:
        given["deadline"] = closing_time(check_time(settings.deadline, "the deadline"))
    if settings.start:
        check_time(settings.start, "the start")
    if final := choice_from_wire(FinalFormat, given.pop("final", 0)):
        given["final_format"] = final
    if final == "swiss":
        Swiss().check_match(league.entrants_in_a_match)
    least, most = league.rules.sides * (league.entrants_in_a_match - 1), limits().games
    if not least <= given.get("max_games", least) <= most:
        raise InvalidInput(f"the most games against a baseline must be from {least} to {most:,}")
    if settings.late_days > _MOST_LATE_DAYS:
        raise OverLimit(f"uploads can be at most {_MOST_LATE_DAYS} days late")
    if not 0 <= settings.late_penalty <= 100:
        raise InvalidInput("the penalty for a late day is from 0% to 100%")
    if settings.late_penalty and not given.get("late_days", assignment.late_days):
        raise InvalidInput("a penalty needs days on which late uploads count: give --late-days")
    if settings.baselines:
        given["baselines"] = await baselines.make(
            store, folder, assignment, league, settings.baselines
        )
    return given
