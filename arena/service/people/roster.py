"""Importing class lists, and finding the people who were on them."""

import asyncio
import re
from collections.abc import Sequence

from msgspec.structs import replace

from arena.errors import InvalidInput, NotFound, Refused, either, quoted
from arena.files.lms.matching import id_key
from arena.names import fold
from arena.service import leagues
from arena.service.access import TOKEN_PREFIX
from arena.service.people import courses
from arena.service.people.roster_edit import RosterEdit
from arena.service.people.roster_plan import Plan, by_owner, main_bot, person_to_wire, plan
from arena.store import Bot, Course, League, Store
from arena.store.roster import Membership, Person
from arena.v1 import roster_pb2
from arena.v1.roster_pb2 import RosterReport, RosterRow

_TOKEN = re.compile(TOKEN_PREFIX + r"[A-Za-z0-9_-]{43}")


async def preview(
    store: Store, rows: Sequence[RosterRow], league: str, secret: str, course: str = ""
) -> RosterReport:
    found, _ = await _destination(store, course, league)
    census = await store.roster.census()
    # In a thread, so that a long list holds up no other call.
    planned = await asyncio.to_thread(plan, rows, census, secret, found)
    return await _report(store, planned, course)


async def import_all(
    store: Store, rows: Sequence[RosterRow], league: str, secret: str, course: str = ""
) -> RosterReport:
    """Aliases are drawn from the `secret`, so the preview's secret gives the preview's aliases."""
    found, entered = await _destination(store, course, league)
    while True:
        edit = await RosterEdit.begin(store, found)
        planned = await asyncio.to_thread(plan, rows, edit.census, secret, found)
        await _carry_out(store, edit, planned, entered)
        if await edit.commit():
            return await _report(store, planned, course)


async def students(store: Store, course: str = "") -> list[tuple[Person, Bot]]:
    """In the order of their import, with the bot that stands for them."""
    people = await store.roster.of_course((await courses.find(store, course)).id)
    bots = by_owner(await store.bots.all())
    return [(person, main_bot(bots[person.owner])) for person in people]


async def list_all(store: Store, course: str = "") -> list[roster_pb2.Person]:
    return [person_to_wire(person, bot.name) for person, bot in await students(store, course)]


async def find(store: Store, who: str, course: str = "") -> Person:
    """With no course, they are sought in all. Of several, an open course is preferred."""
    found = await courses.narrowed(store, matching(await store.roster.all(), who), course)
    if not found:
        raise NotFound(f"nobody on a class list is {quoted(who)}: see `arena roster list`")
    if len(names := dict.fromkeys(quoted(each.name) for each, _ in found)) > 1:
        raise Refused(f"{quoted(who)} is in several courses: give --course {either(names)}")
    if len(found) > 1:
        raise Refused(f"{len(found)} people are {quoted(who)}: give an e-mail address or an id")
    [(_, person)] = found
    return person


def matching(people: Sequence[Person], who: str) -> list[Person]:
    """Those whose e-mail address, student id or name it is."""
    text, number = fold(who), id_key(who)
    return [
        person
        for person in (people if text else ())
        if text in (fold(person.email), fold(person.name)) or number == id_key(person.student_id)
    ]


async def _report(store: Store, planned: Plan, course: str) -> RosterReport:
    report = await asyncio.to_thread(planned.report)
    if others := await courses.perhaps_meant(store, course):
        report.notes.insert(0, f"With no --course, it is the default course's, and not {others}.")
    return report


async def _destination(store: Store, name: str, league: str) -> tuple[Course, League | None]:
    courses.require_open(course := await courses.find(store, name))
    entered = await leagues.find(store, league) if league else None
    if entered and entered.course not in ("", course.id):
        raise Refused(f"{quoted(entered.name)} is the league of another course: give its --course")
    return course, entered


async def _carry_out(store: Store, edit: RosterEdit, planned: Plan, entered: League | None) -> None:
    new, change = [entry for entry in planned.entries if not entry.bot], edit.change
    for entry, bot in zip(new, await edit.add_bots([each.name for each in new]), strict=True):
        entry.owner = bot.owner
        change.entries += [(entered, bot.id)] if entered else []
    for entry in planned.entries:
        if entry.bot and entry.bot.name != entry.name:
            change.bots.append((entry.bot, replace(entry.bot, name=entry.name)))
        if entry.bot and entered and not entry.bot.retired:
            change.entries.append((entered, entry.bot.id))
    await edit.retire_unused(planned.deserted)

    members = [(each, entry) for entry in planned.entries for each in entry.members]
    added = sorted(member.number for member, _ in members if not member.before)
    ids = dict(zip(added, map(str, await store.roster.new_ids("people", len(added))), strict=True))
    unused_tokens = set(await store.tokens.unknown([each.row.token for each, _ in members]))
    for member, entry in members:
        number, row, before, after = member
        after = replace(after, owner=entry.owner)
        if not before:
            # A team's past is not that of somebody who joins it now.
            history = (Membership("", "", edit.now),) if entry.bot else ()
            after = replace(after, id=ids[number], course=edit.course.id)
            after = replace(after, joined=edit.now, history=history)
        elif before.dropped or before.owner != entry.owner:
            after = replace(after, history=before.ending(edit.now).history)
        if after != before:
            change.people.append(after)
        if row.token in unused_tokens and _TOKEN.fullmatch(row.token):
            unused_tokens.remove(row.token)
            change.tokens[row.token] = after
        elif member.is_new or (row.token and not _TOKEN.fullmatch(row.token)):
            raise InvalidInput(f"{row.place} needs a new token of its own: import the list again")
