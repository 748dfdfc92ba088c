"""The people of a course, and what staff can do for one of them."""

from arena.dashboard.filters import segment
from arena.dashboard.forms import Done, Sent
from arena.dashboard.manage import fields, logins
from arena.dashboard.manage.courses import KEPT_ELSEWHERE, course, course_of, require_confirmation
from arena.dashboard.manage.staff import staff_form, staff_page
from arena.dashboard.notices import Notice
from arena.dashboard.paging import pager
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit, address_for_links
from arena.errors import NotFound
from arena.links import sign_in_link
from arena.names import fold
from arena.service.access import require_organiser
from arena.service.people import erasure, roster, teams, tokens
from arena.service.people.roster_plan import person_to_wire
from arena.store.roster import Person
from arena.v1.owners_pb2 import Holder, RevokeTokensRequest
from arena.v1.roster_pb2 import CorrectTeamRequest
from arena.wire.plain import plain
from arena.words import so_many

PEOPLE = 200
"""On a page."""


@staff_page(f"{course.path}/people", "manage/people.html")
async def people(visit: Visit) -> Data:
    found, wanted = await course_of(visit), visit.query.get("find", "").strip()
    rows = [
        plain(person_to_wire(each, bot.name)) | {"id": each.id}
        for each, bot in await roster.students(visit.staff_store, found.name)
        if fold(wanted)
        in fold(f"{each.name} {each.email} {each.student_id} {each.section} {each.team} {bot.name}")
    ]
    pages = pager(visit, len(rows), PEOPLE)
    return {
        "course": {"name": found.name},
        "find": wanted,
        "people": pages.of(rows),
        "people_pages": pages,
        "has_logins": bool(await logins.kept(visit)),
    }


@staff_page(f"{people.path}/{{person:count}}", "manage/person.html")
async def person(visit: Visit) -> Data:
    store, found, they = visit.staff_store, await course_of(visit), await person_of(visit)
    students, now = await roster.students(store, found.name), await store.now()
    bots = {each.owner: bot.name for each, bot in students}
    own = {
        x.id for x in await store.leagues.all() if x.course in ("", found.id) and not x.staff_only
    }
    return {
        "course": {"name": found.name},
        "person": person_to_wire(they, bots[they.owner]),
        "id": they.id,
        "who": who(they),
        "teammates": [
            each.name
            for each, _ in students
            if each.owner == they.owner and each != they and not each.dropped
        ],
        "bots": sorted(bots.values()),
        "deadlines": [
            *(
                each.title
                for each in await store.assignments.all()
                if each.course == found.id and each.deadline_of(they) < now
            ),
            *(s.name for s in await store.seasons.all() if s.league in own and s.teams_at < now),
        ],
    }


async def person_of(visit: Visit) -> Person:
    found = await visit.staff_store.roster.get(str(visit.path["person"]))
    if not (found and found.course == (await course_of(visit)).id):
        raise NotFound
    return found


def who(person: Person) -> str:
    """What a form calls them. It is logged, where their number would tell a reader nothing."""
    return person.email or person.student_id or person.name


@staff_form(person, "token", "CreateToken")
async def new_token(sent: Sent) -> Done:
    store, holder = sent.staff_store, Holder(person=sent.text("who"), course=sent.path["course"])
    if sent.ticked("revoke"):
        await tokens.revoke(store, sent.caller, RevokeTokensRequest(holder=holder))
    made = await tokens.create(store, sent.caller, holder, by=sent.credential)
    text = f"Send {made.holder.person} this link. Its token is for the command line too."
    return Done(
        Notice(text, secret=sign_in_link(await address_for_links(sent.request), made.token))
    )


@staff_form(person, "correct", "CorrectTeam")
async def correct(sent: Sent) -> Done:
    typed = fields.filled(sent, ("who", "at", "bot"))
    request = CorrectTeamRequest(course=sent.path["course"], **typed)
    now = await teams.correct(sent.staff_store, request)
    team = f", the bot of {now.team}" if now.team else ""
    return Done(f"In {request.at}, {now.name} is graded by {now.bot}{team}.")


@staff_form(person, "drop", "DropPerson")
async def drop(sent: Sent) -> Done:
    dropped = await teams.drop(sent.staff_store, sent.text("who"), sent.path["course"])
    return Done(f"Dropped {dropped.name}. Importing a list that has them brings them back.")


@staff_form(person, "erase", "ErasePerson", by=require_organiser)
async def erase(sent: Sent) -> Done:
    they, name = await person_of(sent.visit), sent.path["course"]
    require_confirmation(sent, they.name)
    report = await erasure.erase(sent.staff_store, sent.folder, who(they), name)
    return Done(
        f"Erased them, and {so_many(report.uploads, 'upload')}. {KEPT_ELSEWHERE}",
        to=f"/manage/courses/{segment(name)}/people",
    )


FORMS = [new_token, correct, drop, erase]
ROUTES = [*people.routes(), *person.routes()]
