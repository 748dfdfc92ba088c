"""Importing a class list: first its preview, and then just what that showed."""

import asyncio
from collections import Counter

from arena.dashboard.filters import segment
from arena.dashboard.forms import Done, Sent
from arena.dashboard.manage import fields, logins
from arena.dashboard.manage.courses import course, course_of
from arena.dashboard.manage.people import PEOPLE
from arena.dashboard.manage.previews import Draft, draft_of, file_of, preview_form, previewed
from arena.dashboard.manage.staff import on_a_page, staff_form, staff_page
from arena.dashboard.notices import Notice
from arena.dashboard.paging import pager
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit, address_for_links
from arena.files.lms.headers import BY_HAND
from arena.files.roster import ClassList, parse_roster
from arena.files.roster_logins import LoginRow, logins_csv
from arena.limits import limits
from arena.names import safe_name
from arena.service import site
from arena.service.access import new_token
from arena.service.people import roster
from arena.v1.roster_pb2 import ROSTER_CHANGE_ADDED, RosterReport
from arena.wire.endpoint import Endpoint
from arena.wire.plain import plain
from arena.words import so_many

_NOT_READ = "-"


@staff_page(f"{course.path}/class-list", "manage/class_list.html")
async def class_list(visit: Visit) -> Data:
    store, found = visit.staff_store, await course_of(visit)
    draft = await draft_of(visit, class_list)
    pages = pager(visit, len(people := draft.preview.pop("people", [])), PEOPLE)
    return {
        "course": {"name": found.name},
        "draft": draft,
        "people": pages.of(people),
        "people_pages": pages,
        "columns": list(BY_HAND),
        "leagues": [league.name for league in await store.leagues.all() if not league.course],
        "url": await site.login_url(store),
        "has_logins": bool(await logins.kept(visit)),
    }


@preview_form(class_list, ["file"], file_bytes=lambda: limits().file_bytes)
async def preview(sent: Sent, draft: Draft) -> Data:
    listed = await _read(sent, draft)
    report = await _plan(sent, draft, listed)
    people = await asyncio.to_thread(list, map(plain, report.entries))
    return {
        "people": people,
        "bots": len({each.person.bot for each in report.entries}),
        "changes": Counter(each["change"] for each in people),
        "notes": list(map(on_a_page, [*listed.notes, *report.notes])),
        "warnings": list(map(on_a_page, listed.warnings)),
    }


@staff_form(class_list, "import", "ImportRoster")
async def import_list(sent: Sent) -> Done:
    draft, name = await previewed(sent, class_list), (await course_of(sent.visit)).name
    listed, made = await _read(sent, draft), []
    url = Endpoint.at(sent.text("url")).url if sent.text("url") else "URL"
    address = await address_for_links(sent.request)
    for entry in (await _plan(sent, draft, listed)).entries:
        if sent.ticked("new_tokens") or entry.change == ROSTER_CHANGE_ADDED:
            token = listed.rows[entry.row].token = new_token()
            made.append(LoginRow.of(entry.person, token, url, address, name))
    if made:
        await logins.keep(sent.visit, made)
    league = draft.typed.get("league", "")
    report = await roster.import_all(sent.staff_store, listed.rows, league, sent.credential, name)

    imported = f"Imported {so_many(len(report.entries), 'person', 'people')}."
    notice = Notice(f"{imported} Nobody is new, so there are no new logins.")
    if made:
        notice = Notice(
            f"{imported} Save the {so_many(len(made), 'login')} for a mail merge now: after an "
            "hour the arena keeps no copy.",
            file_name=f"{safe_name(name)}-logins.csv",
            file=await asyncio.to_thread(logins_csv, made),
        )
    return Done(notice, to=f"/manage/courses/{segment(name)}/people")


async def _read(sent: Sent, draft: Draft) -> ClassList:
    (name, file), typed = await file_of(sent, draft, "file"), draft.typed
    columns = {
        field: "" if header == _NOT_READ else header
        for field in BY_HAND
        if (header := typed.get(f"column-{field}"))
    }
    sheets, not_teams = (fields.listed(typed.get(key, "")) for key in ("sheets", "not_teams"))
    return await asyncio.to_thread(
        lambda: parse_roster(file.read(), name, sheets, columns, not_teams)
    )


async def _plan(sent: Sent, draft: Draft, listed: ClassList) -> RosterReport:
    league, name = draft.typed.get("league", ""), sent.path["course"]
    return await roster.preview(sent.staff_store, listed.rows, league, sent.credential, name)


FORMS = [preview, import_list]
ROUTES = class_list.routes()
