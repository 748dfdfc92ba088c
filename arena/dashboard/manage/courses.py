"""A course: its assignments, its assistants, and its end."""

from arena.dashboard.forms import Done, Sent
from arena.dashboard.manage.home import leagues_of
from arena.dashboard.manage.staff import staff_form, staff_page
from arena.dashboard.notices import Notice
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit, address_for_links
from arena.errors import InvalidInput, quoted
from arena.links import sign_in_link
from arena.names import fold
from arena.service.access import require_organiser, require_staff
from arena.service.assignments import assignments
from arena.service.people import courses, erasure, teams
from arena.store import Course
from arena.v1.courses_pb2 import UpdateCourseRequest
from arena.wire.plain import plain
from arena.words import so_many

KEPT_ELSEWHERE = "Your class lists, files of logins, exports and backups still have their details."


@staff_page("/manage/courses/{course:name}", "manage/course.html")
async def course(visit: Visit) -> Data:
    store, found = visit.staff_store, await course_of(visit)
    work = await assignments.list_all(store, require_staff(visit.caller), found.name)
    return {
        "course": await courses.report(store, found),
        "is_default": found.is_default,
        "assignments": list(map(plain, work)),
        "leagues": await leagues_of(store, found.id),
    }


async def course_of(visit: Visit) -> Course:
    return await visit.staff_store.courses.named(visit.path["course"])


@staff_form(course, "team-size", "UpdateCourse")
async def set_team_size(sent: Sent) -> Done:
    size = await _update(sent, team_size=sent.number("team_size"))
    if size > 1:
        return Done(f"Students now form their own teams, of up to {size}.")
    return Done("Teams now come only from the class list.")


@staff_form(course, "close", "UpdateCourse", by=require_organiser)
async def close(sent: Sent) -> Done:
    await _update(sent, closed=sent.ticked("closed"))
    return Done("Closed. Its marks and results stay." if sent.ticked("closed") else "It is open.")


async def _update(sent: Sent, team_size: int | None = None, closed: bool | None = None) -> int:
    request = UpdateCourseRequest(course=sent.path["course"], team_size=team_size, closed=closed)
    return (await courses.update(sent.staff_store, sent.caller, request)).team_size


@staff_form(course, "regroup", "RegroupCourse")
async def regroup(sent: Sent) -> Done:
    report = await teams.regroup(sent.staff_store, sent.path["course"])
    then = "They can now form new teams." if report.team_size > 1 else "Import the new teams."
    return Done(f"Every student is alone, with a new bot. {then}")


@staff_form(course, "add-assistant", "AddAssistant", by=require_organiser)
async def add_assistant(sent: Sent) -> Done:
    token = await courses.add_assistant(sent.staff_store, sent.path["course"], sent.text("name"))
    link = sign_in_link(await address_for_links(sent.request), token, "/manage")
    text = f"Send {sent.text('name')} this link. Its token is for the command line too."
    return Done(Notice(text, secret=link))


@staff_form(course, "remove-assistant", "RemoveAssistant", by=require_organiser)
async def remove_assistant(sent: Sent) -> Done:
    await courses.remove_assistant(sent.staff_store, sent.path["course"], sent.text("name"))
    return Done(f"Removed {sent.text('name')}, and revoked their tokens.")


@staff_form(course, "erase", "EraseCourse", by=require_organiser)
async def erase(sent: Sent) -> Done:
    require_confirmation(sent, name := (await course_of(sent.visit)).name)
    report = await erasure.erase_course(sent.staff_store, sent.folder, name)
    erased = f"{so_many(report.people, 'person', 'people')} and {so_many(report.uploads, 'upload')}"
    return Done(f"Erased {erased}. Their results stay, under aliases. {KEPT_ELSEWHERE}")


def require_confirmation(sent: Sent, name: str) -> None:
    if fold(sent.text("confirm")) != fold(name):
        raise InvalidInput(f"nothing was erased: to confirm, type {quoted(name)}")


FORMS = [set_team_size, close, regroup, add_assistant, remove_assistant, erase]
ROUTES = course.routes()
