"""Ruling on a season, and on a match."""

from arena.dashboard.forms import Done, Sent
from arena.dashboard.manage import fields
from arena.dashboard.manage.staff import staff_form, staff_page
from arena.dashboard.rendering import Data
from arena.dashboard.seasons import heading
from arena.dashboard.visits import Visit
from arena.service.season import entrants, rulings, seasons
from arena.service.viewing import matches
from arena.wire.plain import plain


@staff_page("/manage/seasons/{season:name}", "manage/season.html", current=True)
async def season(visit: Visit) -> Data:
    store = visit.staff_store
    found = await store.seasons.named(visit.path["season"])
    report = await seasons.show(store, found.name, visit.caller)
    bots = await (
        store.bots.get_many(found.bots) if found.bots else entrants.expected(store, found)
    )
    return {
        "entries": [plain(each) for each in report.entries],
        "entrants": sorted(bot.name for bot in bots if bot.id not in found.withdrawn),
        "season": await heading(store, found, report),
    }


@staff_form(season, "pause", "PauseSeason")
async def pause(sent: Sent) -> Done:
    await rulings.pause(sent.staff_store, sent.path["season"])
    return Done("Paused. Matches in play will finish.")


@staff_form(season, "resume", "ResumeSeason")
async def resume(sent: Sent) -> Done:
    await rulings.resume(sent.staff_store, sent.path["season"])
    return Done("Resumed. Every bot's allowance starts afresh.")


@staff_form(season, "cancel", "CancelSeason")
async def cancel(sent: Sent) -> Done:
    await rulings.cancel(sent.staff_store, sent.path["season"])
    return Done("Cancelled. What has been played stands.")


@staff_form(season, "extend", "ExtendDeadline")
async def extend(sent: Sent) -> Done:
    bot, deadline = sent.text("bot") or None, await fields.deadline_in(sent)
    report = await rulings.extend(sent.staff_store, sent.path["season"], bot, deadline.timestamp())
    until = fields.in_full(deadline)
    return Done(f"{bot or 'Everybody'} has until {until}, and {report.name} begins no sooner.")


@staff_form(season, "withdraw", "WithdrawBot")
async def withdraw(sent: Sent) -> Done:
    bot, reason = sent.text("bot"), sent.text("reason")
    await rulings.withdraw(sent.staff_store, sent.path["season"], bot, reason)
    return Done(f"Withdrew {bot}.")


@staff_page("/manage/matches/{match}", "manage/match.html")
async def match(visit: Visit) -> Data:
    store, id = visit.staff_store, visit.path["match"]
    report = await matches.show(store, id)
    return {"match": plain(report), "has_ended": bool(await store.results.get(id))}


@staff_form(match, "void", "VoidMatch")
async def void(sent: Sent) -> Done:
    await rulings.void(sent.staff_store, sent.path["match"], sent.text("reason"))
    return Done("It is void, and counts for nothing.")


@staff_form(match, "replay", "ReplayMatch")
async def replay(sent: Sent) -> Done:
    again = await rulings.replay(sent.staff_store, sent.path["match"], sent.text("reason"))
    return Done(f"It is void, and will be played again as match {again.id}.")


FORMS = [pause, resume, cancel, extend, withdraw, void, replay]
ROUTES = [*season.routes(), *match.routes()]
