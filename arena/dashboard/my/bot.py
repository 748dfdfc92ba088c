"""A bot as those who manage it see it: its trials, versions, logs, leagues and deadlines."""

from arena.dashboard.forms import Done, Sent, form
from arena.dashboard.my.home import offer
from arena.dashboard.pages import page
from arena.dashboard.paging import pager
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.errors import InvalidInput
from arena.service import bots, leagues
from arena.service.access import managed_bot, require_token
from arena.service.play import availability
from arena.service.uploading import uploads
from arena.service.viewing import deadlines, profiles
from arena.store import Bot
from arena.wire.plain import plain

PATH = "/my/bots/{bot:name}"

_VERSIONS, _DEADLINES, _LOGS = 10, 6, 10


async def managed(visit: Visit) -> Bot:
    return await managed_bot(visit.store, require_token(visit.caller), visit.path["bot"])


async def _uploads(visit: Visit) -> object:
    """A trial is shown as it goes. The rest can wait: a whole class may have this page open."""
    bot = await managed(visit)
    return bot, await visit.store.uploads.versions(bot.id)


@page(PATH, "my/bot.html", current=True, personal=True, stamp=_uploads)
async def my_bot(visit: Visit) -> Data:
    store, caller, bot = visit.store, require_token(visit.caller), await managed(visit)
    versions = (await uploads.list_all(store, bot))[::-1]
    latest = await uploads.show(store, bot, versions[0].hash) if versions else None
    due = [each for each in await deadlines.of(store, caller, [bot]) if each.bot == bot.name]
    entered = await store.leagues.entered_by(bot.id)
    of_versions = pager(visit, len(versions), _VERSIONS, "versions")
    of_deadlines = pager(visit, len(due), _DEADLINES, "deadlines")
    return {
        "bot": bot.name,
        "presence": await profiles.presence(store, bot),
        "version": bot.version,
        "practice": bot.practice,
        "latest": latest and plain(latest),
        "versions": [plain(each) for each in of_versions.of(versions)],
        "version_pages": of_versions,
        "ratings": await profiles.versions(store, bot),
        "deadlines": of_deadlines.of(due),
        "deadline_pages": of_deadlines,
        "leagues": [plain(each) for each in await availability.report(store, [bot])],
        "bound_to": [each.name for each in await leagues.bound_to(store, caller, bot, entered)],
        "closed": [each.name for each in entered if not leagues.is_open_to(caller, each)],
        "open_leagues": [
            {"name": each.name, "game": each.rules.name}
            for each in await store.leagues.all()
            if leagues.is_open_to(caller, each) and not (each.staff_only or each in entered)
        ],
        "offer": await offer(store),
    }


@page(PATH + "/versions/{version}", "my/version.html", current=True, personal=True)
async def version(visit: Visit) -> Data:
    bot = await managed(visit)
    shown = await uploads.show(visit.store, bot, visit.path["version"])
    return {"bot": bot.name, "version": plain(shown)}


@page(PATH + "/logs", "my/logs.html", personal=True)
async def logs(visit: Visit) -> Data:
    bot, match = await managed(visit), visit.query.get("match", "").strip()
    kept = (await uploads.logs(visit.store, bot, match))[::-1]
    pages = pager(visit, len(kept), _LOGS)
    return {"bot": bot.name, "match": match, "logs": pages.of(kept), "log_pages": pages}


@form(PATH + "/roll-back", my_bot, call="RollBack", by=require_token)
async def roll_back(sent: Sent) -> Done:
    bot = await managed(sent.visit)
    chosen = await uploads.roll_back(sent.store, sent.caller, bot, sent.text("version"))
    return Done(f"{bot.name} now plays by version {chosen.label}.")


@form(PATH + "/join", my_bot, call="JoinLeague", by=require_token)
async def join(sent: Sent) -> Done:
    league = await leagues.join(sent.store, sent.caller, sent.text("league"), [sent.path["bot"]])
    return Done(f"It has joined {league.name}.")


@form(PATH + "/leave", my_bot, call="LeaveLeague", by=require_token)
async def leave(sent: Sent) -> Done:
    league = await leagues.leave(sent.store, sent.caller, sent.text("league"), [sent.path["bot"]])
    return Done(f"It has left {league.name}. Its results there stay.")


@form(PATH + "/retire", my_bot, call="RetireBot", by=require_token)
async def retire(sent: Sent) -> Done:
    bot = await managed(sent.visit)
    if not sent.ticked("sure"):
        raise InvalidInput("retiring cannot be undone: tick the box if you mean it")
    await bots.retire(sent.store, sent.caller, bot)
    return Done(f"{bot.name} is retired. Its results stay.", to="/my")


FORMS = [roll_back, join, leave, retire]
ROUTES = [*my_bot.routes(), *version.routes(), *logs.routes()]
