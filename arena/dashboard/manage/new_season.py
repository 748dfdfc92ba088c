"""Creating a season, and its dry run."""

import asyncio

from arena.dashboard.filters import segment
from arena.dashboard.forms import Done, Sent
from arena.dashboard.manage import fields
from arena.dashboard.manage.previews import Draft, draft_of, preview_form
from arena.dashboard.manage.staff import staff_form, staff_page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.files import season_file
from arena.files.season_file import FORMAT_OPTIONS
from arena.service.season import new_season, season_plan
from arena.v1.seasons_pb2 import CreateSeasonRequest, GetSeasonPlanRequest
from arena.wire.formats import format_from_wire
from arena.wire.plain import plain
from arena.wire.requests import season_request

_FORMATS_WITH = {
    option: [kind for kind, own in FORMAT_OPTIONS.items() if option in own]
    for option in sorted(set[str]().union(*FORMAT_OPTIONS.values()))
}


@staff_page("/manage/leagues/{league:name}/new-season", "manage/new_season.html")
async def form_page(visit: Visit) -> Data:
    store = visit.staff_store
    league = await store.leagues.named(visit.path["league"])
    return {
        "league": league.name,
        "bots": len(await store.leagues.entrants(league)),
        "formats_with": _FORMATS_WITH,
        "draft": await draft_of(visit, form_page),
    }


@preview_form(form_page)
async def preview(sent: Sent, _: Draft) -> Data:
    request = GetSeasonPlanRequest(season=await _request(sent))
    for name in fields.filled(sent, ("slots", "entrants")):
        setattr(request, name, sent.number(name, least=1))
    answer = await season_plan.dry_run(sent.staff_store, request)
    return plain(answer) | {"title": format_from_wire(answer.season.format).title}


@staff_form(form_page, "create", "CreateSeason")
async def create(sent: Sent) -> Done:
    made = await new_season.create(sent.staff_store, await _request(sent))
    return Done(f"Created {made.name}.", to=f"/manage/seasons/{segment(made.name)}")


async def _request(sent: Sent) -> CreateSeasonRequest:
    typed = fields.filled(sent, season_file.KEYS) | {"league": sent.path["league"]}
    if "bots" in typed:
        typed["bots"] = ",".join(fields.listed(typed["bots"]))
    if kind := typed.get("format"):  # The fields of other formats are hidden, but are still sent.
        typed = {key: text for key, text in typed.items() if kind in _FORMATS_WITH.get(key, [kind])}
    settings = await asyncio.to_thread(season_file.checked, typed)
    return season_request(**season_file.season_arguments(settings))


FORMS = [preview, create]
ROUTES = form_page.routes()
