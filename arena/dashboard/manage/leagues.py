"""Creating a league, and changing its settings and its entrants."""

from arena.dashboard.filters import segment
from arena.dashboard.forms import Done, Sent
from arena.dashboard.manage import fields
from arena.dashboard.manage.home import seasons_of
from arena.dashboard.manage.staff import staff_form, staff_page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.errors import InvalidInput
from arena.service import leagues
from arena.service.people import courses
from arena.wire.requests import settings_to_wire
from arena.words import so_many


@staff_page("/manage/new-league", "manage/new_league.html")
async def new_league(visit: Visit) -> Data:
    store = visit.staff_store
    return {
        "courses": [c.name for c in await store.courses.all() if not (c.closed or c.is_default)],
        "course": visit.query.get("course", ""),
        "settings": fields.league_fields(await fields.default_texts(store)),
        **fields.GAME_FIELDS,
    }


@staff_form(new_league, "create", "CreateLeague")
async def create(sent: Sent) -> Done:
    store = sent.staff_store
    course = await courses.for_league(store, sent.caller, sent.text("course"))
    settings = settings_to_wire(fields.league_changes(sent, await fields.default_texts(store)))
    rules = await fields.rules_in(sent)
    made = await leagues.create(store, sent.text("name"), rules, settings, course)
    return Done(f"Created {made.name}.", to=f"/manage/leagues/{segment(made.name)}")


@staff_page("/manage/leagues/{league:name}", "manage/league.html")
async def league(visit: Visit) -> Data:
    store = visit.staff_store
    found = await store.leagues.named(visit.path["league"])
    report = await leagues.show(store, found.name)
    able = await leagues.those_who_can_play(store, found, await store.bots.all())
    return {
        "league": report,
        "for_marking": found.staff_only,
        "others": sorted({bot.name for bot in able}.difference(report.entrants)),
        "settings": fields.league_fields(fields.league_texts(report)),
        **await seasons_of(visit, found.id),
    }


@staff_form(league, "settings", "UpdateLeague")
async def update(sent: Sent) -> Done:
    store, name = sent.staff_store, sent.path["league"]
    changes = fields.league_changes(sent, fields.league_texts(await leagues.show(store, name)))
    await leagues.update(store, name, settings_to_wire(changes))
    if not changes:
        return Done("Nothing was changed.")
    names = ", ".join(changes).replace("_", " ")
    return Done(f"Changed: {names}. Seasons that have been created keep the old settings.")


@staff_form(league, "add", "JoinLeague")
async def add(sent: Sent) -> Done:
    report = await leagues.join(sent.staff_store, sent.caller, sent.path["league"], _bots(sent))
    return Done(f"{report.name} now has {so_many(len(report.entrants), 'bot')}.")


@staff_form(league, "remove", "LeaveLeague")
async def remove(sent: Sent) -> Done:
    await leagues.leave(sent.staff_store, sent.caller, sent.path["league"], bots := _bots(sent))
    return Done(f"Took out {', '.join(bots)}. Ratings and fixtures stay.")


def _bots(sent: Sent) -> list[str]:
    if not (names := fields.listed(sent.text("bots"))):
        raise InvalidInput("name a bot")
    return names


FORMS = [create, update, add, remove]
ROUTES = [*new_league.routes(), *league.routes()]
