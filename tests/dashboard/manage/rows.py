"""The rows of `test_rights.py` for `/manage`: sound addresses and fields, in its world."""

from datetime import UTC, datetime

from arena.service.season import rulings
from arena.service.tasks import Task
from tests.files.lms.test_submissions import FILES, under, zipped
from tests.service.stage import create_season

COURSE, LEAGUE = "/manage/courses/ai", "/manage/leagues/ai-work"
WORK, SEASON = f"{COURSE}/assignments/work", "/manage/seasons/cup"
LATER = {"deadline": "2099-03-14T23:59", "timezone": "Europe/Paris"}
ADA = {"who": "Ada@example.org"}
CLASS_LIST = "class.csv", b"Name,Email\nCy Example,cy@example.org\n"
SUBMISSIONS = "all.zip", zipped(under("Ada_11_assignsubmission_file/", FILES)).getvalue()

_NAMES = {"course": "ai", "assignment": "work", "league": "ai-work", "season": "cup"}


async def season(world, **options):
    for name in ("Ada", "Bo"):
        await world.room.submit(name)
    await create_season(world.store, "cup", "ai-work", **options)


async def _nothing(_):
    pass


async def _ada(world):
    return {"bots": (bot := (await world.room.bot("Ada")).name), "bot": bot}


async def _entrants(world):
    await season(world)
    return await _ada(world)


async def _scheduled(world):
    await season(world, deadline=datetime(2098, 1, 1, tzinfo=UTC))


async def _paused(world):
    await season(world)
    await rulings.pause(world.store, "cup")


async def played(world):
    await season(world)
    await world.stage.work(Task.SCHEDULE)
    await world.room.play_out()


async def _past(world):
    world.stage.clock.seconds += 4000


def _previewed(page, **fields):
    async def draft(world):
        await world.stage.runner()
        reply = world.site.get(f"{page}/preview", world.tokens["the organiser"], fields)
        return {"?": reply.headers["Location"].partition("?")[2]}

    return draft


def _rows(rows):
    def sound(path, fields, prepare=_nothing):
        async def address_and_fields(world):
            given = fields | (await prepare(world) or {})
            address = path.replace(":name}", "}").replace(":count}", "}")
            address = address.format(**_NAMES, person=1, match="1-1")
            return f"{address}?{given.pop('?', '')}", given

        return address_and_fields

    return {path: sound(path, *row) for path, *row in rows}


_COURSE, _LEAGUE = "/manage/courses/{course:name}", "/manage/leagues/{league:name}"
_WORK, _SEASON = _COURSE + "/assignments/{assignment:name}", "/manage/seasons/{season:name}"
_PERSON, _STUDENT = _COURSE + "/people/{person:count}", _WORK + "/students/{person:count}"
_BASELINES, _WHY = {"baselines": "greedy 40%=10"}, {"reason": "a test"}

FOR_STAFF = _rows(
    [
        ("/manage/new-league/create", {"name": "blitz", "course": "ai"}),
        (f"{_LEAGUE}/settings", {"bank": "3s"}),
        (f"{_LEAGUE}/add", {}, _entrants),
        (f"{_LEAGUE}/remove", {}, _ada),
        (f"{_LEAGUE}/new-season/preview", {"name": "cup", **LATER}),
        (f"{_LEAGUE}/new-season/create", {"name": "cup", **LATER}),
        (f"{_SEASON}/pause", {}, season),
        (f"{_SEASON}/resume", {}, _paused),
        (f"{_SEASON}/cancel", {}, season),
        (f"{_SEASON}/extend", LATER, _scheduled),
        (f"{_SEASON}/withdraw", _WHY, _entrants),
        ("/manage/matches/{match}/void", _WHY, played),
        ("/manage/matches/{match}/replay", _WHY, played),
        (f"{_COURSE}/team-size", {"team_size": "3"}),
        (f"{_COURSE}/regroup", {}),
        (f"{_COURSE}/class-list/preview", {"file": CLASS_LIST}),
        (f"{_COURSE}/class-list/import", {}, _previewed(f"{COURSE}/class-list", file=CLASS_LIST)),
        (f"{_PERSON}/token", ADA),
        (f"{_PERSON}/correct", ADA | {"at": "work"}, _past),
        (f"{_PERSON}/drop", ADA),
        (f"{_COURSE}/new-assignment/create", {"name": "more", **LATER, **_BASELINES}),
        (f"{_WORK}/settings/save", {"late_days": "2"}),
        (f"{_WORK}/release", {"released": "true"}),
        (f"{_STUDENT}/extend", ADA | {"days": "2"}),
        (f"{_STUDENT}/withdraw", ADA | _WHY),
        (f"{_WORK}/copies/check", {}),
        (f"{_WORK}/collect/preview", {"zip": SUBMISSIONS}),
        (f"{_WORK}/collect/submit", {}, _previewed(f"{WORK}/collect", zip=SUBMISSIONS)),
        (f"{_WORK}/gradebook/preview", {"file": CLASS_LIST}),
    ]
)
FOR_THE_ORGANISER = _rows(
    [
        ("/manage/new-course", {"name": "new"}),
        (f"{_COURSE}/close", {"closed": "true"}),
        (f"{_COURSE}/add-assistant", {"name": "Second"}),
        (f"{_COURSE}/remove-assistant", {"name": "Helper"}),
        (f"{_COURSE}/erase", {"confirm": "ai"}),
        (f"{_PERSON}/erase", {"confirm": "Ada"}),
    ]
)

PAGES = [
    *(COURSE + end for end in ("", "/people", "/people/1", "/class-list", "/new-assignment")),
    *(WORK + end for end in ("", "/students/1", "/settings", "/collect", "/gradebook", "/copies")),
    *(LEAGUE, f"{LEAGUE}/new-season"),
]
ONCE_PLAYED = [
    *(SEASON, "/manage/matches/1-1"),
    *(f"{WORK}/{name}" for name in ("marks.csv", "sources.zip")),
    *(f"{SEASON}/{x}" for x in ("standings.csv", "grades.csv", "sources.zip", "archive.jsonl.gz")),
]
