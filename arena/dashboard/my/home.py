"""One's own bots, deadlines and team, and a starter to begin from."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.dashboard import rendering
from arena.dashboard.forms import Done, Sent, form
from arena.dashboard.pages import page
from arena.dashboard.paging import pager
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit, visit_of
from arena.errors import Forbidden, OverLimit
from arena.files.languages import languages, offered_by
from arena.files.starter import has_starter, zip_starter
from arena.service import bots, leagues
from arena.service.access import ORGANISER, require_token
from arena.service.people import teams
from arena.service.uploading import runtime, uploads
from arena.service.viewing import deadlines, profiles
from arena.store import Bot, Caller, Store
from arena.wire.plain import plain

_DEADLINES = 12


@page("/my", "my/home.html", personal=True)
async def home(visit: Visit) -> Data:
    store, caller = visit.store, require_token(visit.caller)
    managed = await _managed(store, caller)
    own = [bot for bot in managed if not (caller.is_staff or bot.retired)]
    due = await deadlines.of(store, caller, own)
    pages = pager(visit, len(due), _DEADLINES, "deadlines")
    return {
        "bots": [await _tile(store, bot) for bot in own],
        "others": [bot.name for bot in managed if caller.is_staff or bot.retired],
        "may_register": await _may_register(store, caller),
        "deadlines": pages.of(due),
        "deadline_pages": pages,
        "team": await teams.show(store, caller) if caller.person else None,
        "leagues": await _leagues(store, own),
        "offer": await offer(store),
    }


async def offer(store: Store) -> Data:
    """What the runners take."""
    told = await runtime.show(store, patience=0)
    offered = {name: each.title for name, each in offered_by(told.runtimes).items()}
    titles = {"python": "Python"} | offered
    known = [name for name in ("python", *languages()) if name in titles]
    return {
        "languages": list(titles.values()),
        "starters": [(name, titles[name]) for name in known if has_starter(name)],
        "upload_bytes": told.limits.upload_bytes,
        "problem": told.problem,
    }


@form("/my/team/join", home, by=require_token)
async def join_team(sent: Sent) -> Done:
    team = await teams.join(sent.store, sent.caller, sent.text("team"))
    return Done(f"You are in that team, whose bot is {team.bot}.")


@form("/my/team/leave", home, by=require_token)
async def leave_team(sent: Sent) -> Done:
    team = await teams.leave(sent.store, sent.caller)
    return Done(f"You now work alone, and your bot is {team.bot}.")


async def _starter(request: Request) -> Response:
    visit = await visit_of(request)
    require_token(visit.caller)
    league = await leagues.find(visit.store, visit.query.get("league", ""))
    name, language = visit.query.get("name", ""), visit.query.get("language", "python")
    file_name, zipped = zip_starter(name, language, league.rules)
    return rendering.download(zipped, file_name, "application/zip")


async def _tile(store: Store, bot: Bot) -> Data:
    last = (await store.uploads.versions(bot.id))[-1:]
    return {
        "name": bot.name,
        "presence": await profiles.presence(store, bot),
        "version": bot.version,
        "latest": plain(await uploads.in_full(store, bot, last[0])) if last else None,
        "leagues": [league.name for league in await store.leagues.entered_by(bot.id)],
    }


async def _managed(store: Store, caller: Caller) -> list[Bot]:
    if caller.is_staff:
        every = await store.bots.all()
        return [bot for bot in every if caller == ORGANISER or bot.course == caller.course]
    return (
        [await store.bots.get(caller.bot)]
        if caller.bot
        else await store.bots.of_owner(caller.owner)
    )


async def _may_register(store: Store, caller: Caller) -> bool:
    try:
        await bots.check_may_register(store, caller)
    except (Forbidden, OverLimit):
        return False
    return True


async def _leagues(store: Store, own: list[Bot]) -> list[Data]:
    """Those that a starter can be for. The newest that a bot has entered is the likeliest."""
    entered = {each.id for bot in own for each in await store.leagues.entered_by(bot.id)}
    every = [league for league in await store.leagues.all() if not league.staff_only]
    every.sort(key=lambda each: -int(each.id) if each.id in entered else 0)
    return [{"name": league.name, "game": league.rules.name} for league in every]


FORMS = [join_team, leave_team]
ROUTES = [*home.routes(), Route("/my/starter", _starter)]
