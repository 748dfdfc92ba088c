"""Who has submitted, what they have earned, and the rulings that change it."""

import asyncio
from collections import Counter
from datetime import UTC, datetime, timedelta

from arena.dashboard.forms import Done, Sent
from arena.dashboard.manage import fields
from arena.dashboard.manage.assignments import PATH, assignment_of, named
from arena.dashboard.manage.people import person_of, who
from arena.dashboard.manage.staff import on_a_page, staff_form, staff_page
from arena.dashboard.paging import pager
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.errors import InvalidInput
from arena.files.baseline_notation import marking_in_words
from arena.files.mark_sheet import near_boundaries
from arena.service.assignments import assignments
from arena.service.assignments.marks import MarkBook
from arena.service.exporting import copies, sources
from arena.store.roster import Person
from arena.v1.assignments_pb2 import AssignmentSettings, WithdrawFromAssignmentRequest
from arena.wire.plain import plain
from arena.words import so_many

_STUDENTS, _MOST_DAYS = 100, 3650


async def _uploads(visit: Visit) -> object:
    """So that a new upload is shown at once, though a large class's games are slow to read."""
    return await visit.store.uploads.current(), await visit.store.trials.unfinished()


@staff_page(PATH, "manage/marks.html", current=True, stamp=_uploads)
async def marks(visit: Visit) -> Data:
    found, report = await assignment_of(visit)
    book, shown = await MarkBook.read(visit.staff_store, found), visit.query.get("show", "")
    rows = await asyncio.to_thread(lambda: [_row(book, person) for person in book.people])
    some = [row for row in rows if shown in ("", row["state"], *row["flags"])]
    pages = pager(visit, len(some), _STUDENTS)
    return {
        "assignment": plain(report) | {"held_up_by": on_a_page(report.held_up_by)},
        "marking": {each.name: marking_in_words(each) for each in report.settings.baselines},
        "students": len(rows),
        "submitted": sum(bool(row["version"]) for row in rows),
        "counts": Counter(word for row in rows for word in (row["state"], *row["flags"])),
        "show": shown,
        "marks": pages.of(some),
        "mark_pages": pages,
    }


def _row(book: MarkBook, person: Person) -> Data:
    mark = book.mark_of(person)
    flags = {
        "near_boundary": near_boundaries(mark),
        "late": mark.days_late,
        "extended": mark.deadline > book.assignment.deadline,
    }
    return plain(mark) | {"id": person.id, "flags": [flag for flag in flags if flags[flag]]}


@staff_form(marks, "release", "UpdateAssignment")
async def release(sent: Sent) -> Done:
    settings = AssignmentSettings(released=sent.ticked("released"))
    await assignments.update(sent.staff_store, sent.folder, named(sent.visit), settings)
    if not settings.released:
        return Done("The marks are hidden again.")
    return Done(
        "Released. Each student sees their mark, and the games behind it, once it is final."
    )


@staff_page(f"{PATH}/students/{{person:count}}", "manage/mark.html")
async def student(visit: Visit) -> Data:
    (found, report), person = await assignment_of(visit), await person_of(visit)
    book = await MarkBook.read(visit.staff_store, found, only=person.id)
    return {"assignment": plain(report), "mark": _row(book, person), "who": who(person)}


@staff_form(student, "extend", "ExtendAssignment")
async def extend(sent: Sent) -> Done:
    if len(fields.filled(sent, ("days", "deadline"))) != 1:
        raise InvalidInput("give either the days or a new deadline")
    found, _ = await assignment_of(sent.visit)
    if sent.text("days"):
        if (days := sent.number("days")) > _MOST_DAYS:
            raise InvalidInput(f"an extension is of at most {so_many(_MOST_DAYS, 'day')}")
        until = datetime.fromtimestamp(found.deadline, UTC) + timedelta(days)
    else:
        until = await fields.deadline_in(sent)
    store, asked = sent.staff_store, sent.text("who")
    mark = await assignments.extend(store, named(sent.visit), asked, until.timestamp())
    # A teammate's extension may be the longer.
    until = datetime.fromtimestamp(mark.deadline, await fields.zone_in(sent) or UTC)
    team = f", with all of {mark.team}," if mark.team else ""
    return Done(f"{mark.name}{team} has until {fields.in_full(until)}.")


@staff_form(student, "withdraw", "WithdrawFromAssignment")
async def withdraw(sent: Sent) -> Done:
    request = WithdrawFromAssignmentRequest(
        assignment=named(sent.visit),
        who=sent.text("who"),
        reason=sent.text("reason"),
        undo=sent.ticked("undo"),
    )
    bot = (await assignments.withdraw(sent.staff_store, request)).name
    return Done(
        f"{bot} is marked again." if request.undo else f"Withdrew {bot}, which has no mark."
    )


@staff_page(f"{PATH}/copies", "manage/copies.html", current=True, stamp=_uploads)
async def copies_page(visit: Visit) -> Data:
    store, (found, report) = visit.staff_store, await assignment_of(visit)
    work = await sources.work_of_assignment(store, found)
    return {"assignment": plain(report), "report": plain(await copies.report(store, work))}


@staff_form(copies_page, "check", "CheckForCopies")
async def check_for_copies(sent: Sent) -> Done:
    store, (found, _) = sent.staff_store, await assignment_of(sent.visit)
    report = await copies.check(store, await sources.work_of_assignment(store, found))
    return Done(f"Examining {so_many(report.waiting, 'upload')}." if report.waiting else "Checked.")


FORMS = [release, extend, withdraw, check_for_copies]
ROUTES = [*marks.routes(), *student.routes(), *copies_page.routes()]
