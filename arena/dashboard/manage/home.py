"""All that the visitor runs."""

from arena.dashboard.filters import segment
from arena.dashboard.forms import Done, Sent
from arena.dashboard.leagues import league_summary
from arena.dashboard.manage.staff import staff_form, staff_page
from arena.dashboard.paging import pager
from arena.dashboard.rendering import Data
from arena.dashboard.seasons import summaries
from arena.dashboard.visits import Visit
from arena.service.access import require_organiser, require_staff
from arena.service.assignments import assignments
from arena.service.people import courses
from arena.store import Store
from arena.wire.plain import plain

_SEASONS = 10


@staff_page("/manage", "manage/home.html")
async def home(visit: Visit) -> Data:
    store = visit.staff_store
    work = await assignments.list_all(store, require_staff(visit.caller), "")
    reports = [(each, await courses.report(store, each)) for each in await store.courses.all()]
    return {
        "courses": [
            plain(report) | {"assignments": [a.name for a in work if a.course == course.name]}
            for course, report in reversed(reports)
            if report.students or not course.is_default
        ],
        "leagues": await leagues_of(store),
        **await seasons_of(visit),
    }


@staff_form(home, "new-course", "CreateCourse", by=require_organiser)
async def create_course(sent: Sent) -> Done:
    size = sent.number("team_size") if sent.text("team_size") else 0
    made = await courses.create(sent.staff_store, sent.text("name"), size)
    return Done(f"Created {made.name}.", to=f"/manage/courses/{segment(made.name)}")


async def leagues_of(store: Store, course: str | None = None) -> list[Data]:
    """Without those in which assignments are marked, which look after themselves."""
    return [
        await league_summary(store, league)
        for league in await store.leagues.all()
        if not league.staff_only and course in (None, league.course)
    ]


async def seasons_of(visit: Visit, league: str | None = None) -> Data:
    """A page of them, the newest first."""
    store = visit.staff_store
    leagues = [league] if league else [x.id for x in await store.leagues.all() if not x.staff_only]
    found = [each for each in reversed(await store.seasons.all()) if each.league in leagues]
    pages = pager(visit, len(found), _SEASONS, "seasons")
    return {"seasons": await summaries(store, pages.of(found)), "season_pages": pages}


FORMS = [create_course]
ROUTES = home.routes()
