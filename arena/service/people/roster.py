"""Importing class lists, and finding the people who were on them."""

import asyncio
import re
import secrets
from collections.abc import Sequence

from msgspec.structs import replace

from arena.errors import InvalidInput, NotFound, Refused, quoted
from arena.names import fold
from arena.service import leagues
from arena.service.access import TOKEN_PREFIX
from arena.service.people.roster_people import id_key
from arena.service.people.roster_plan import Plan, by_owner, main_bot, person_to_wire, plan
from arena.store import Bot, League, Owner, Store
from arena.store.roster import Census, Person, RosterChange
from arena.v1 import roster_pb2
from arena.v1.roster_pb2 import RosterReport, RosterRow

_TOKEN = re.compile(TOKEN_PREFIX + r"[A-Za-z0-9_-]{43}")


async def preview(
    store: Store, rows: Sequence[RosterRow], league: str, secret: str
) -> RosterReport:
    await leagues.find(store, league)
    census = await store.roster.census()
    # In a thread, so that a long list does not hold up the tables.
    return await asyncio.to_thread(lambda: plan(rows, census, secret).report())


async def import_all(
    store: Store, rows: Sequence[RosterRow], league: str, secret: str
) -> RosterReport:
    """Aliases are drawn from the `secret`, which must be the preview's if they are to be."""
    entered = await leagues.find(store, league) if league else None
    while True:
        census = await store.roster.census()
        planned = await asyncio.to_thread(plan, rows, census, secret)
        if await store.roster.write(census, await _change(store, census, planned, entered)):
            return await asyncio.to_thread(planned.report)


async def students(store: Store) -> list[tuple[Person, Bot]]:
    """Everybody, in the order of their import, with the bot that stands for them."""
    people = await store.roster.all()
    bots = by_owner(await store.bots.all())
    return [(person, main_bot(bots[person.owner])) for person in people]


async def list_all(store: Store) -> list[roster_pb2.Person]:
    return [person_to_wire(person, bot.name) for person, bot in await students(store)]


async def find(store: Store, who: str) -> Person:
    found = matching(await store.roster.all(), who)
    if not found:
        raise NotFound(f"nobody on a class list is {quoted(who)}: see `arena roster list`")
    if len(found) > 1:
        raise Refused(f"{len(found)} people are {quoted(who)}: give an e-mail address or an id")
    return found[0]


def matching(people: Sequence[Person], who: str) -> list[Person]:
    """Those whose e-mail address, student id or name it is."""
    text, number = fold(who), id_key(who)
    return [
        person
        for person in (people if text else ())
        if text in (fold(person.email), fold(person.name)) or number == id_key(person.student_id)
    ]


def owner_name(kind: str, id: str | int, taken: set[str]) -> str:
    """It says nothing of anybody, since signing up tells whether an owner's name is taken."""
    name = f"{kind}-{id}"
    return f"{name}-{secrets.token_hex(4)}" if name in taken else name


async def _change(
    store: Store, census: Census, planned: Plan, entered: League | None
) -> RosterChange:
    change, main = RosterChange(), await leagues.find(store, leagues.MAIN)
    new = [entry for entry in planned.entries if not entry.bot]
    members = [(each, entry) for entry in planned.entries for each in entry.members]
    added = sorted(member.number for member, _ in members if not member.before)
    person_ids, owner_ids, bot_ids = await store.roster.new_ids(len(added), len(new))

    # Bots are listed in the order of their ids, which must not be that of the class list.
    secrets.SystemRandom().shuffle(new)
    taken = {fold(owner.name) for owner in census.owners}
    for entry, owner, bot in zip(new, map(str, owner_ids), map(str, bot_ids), strict=True):
        entry.owner = owner
        change.owners.append((None, Owner(owner, owner_name("entry", owner, taken), quota=1)))
        change.bots.append((None, Bot(bot, entry.name, owner=owner)))
        change.entries += [(league, bot) for league in (main, entered) if league]
    for entry in planned.entries:
        if entry.bot and entry.bot.name != entry.name:
            change.bots.append((entry.bot, replace(entry.bot, name=entry.name)))
        if entry.bot and entered and not entry.bot.retired:
            change.entries.append((entered, entry.bot.id))
    for unused in (each for each in planned.deserted if not each.version):
        change.bots.append((unused, replace(unused, retired=True)))
        change.withdrawals += [(league, unused.id) for league in await store.leagues.all()]

    ids = dict(zip(added, map(str, person_ids), strict=True))
    unused_tokens = set(await store.tokens.unknown([each.row.token for each, _ in members]))
    for (number, row, before, person), entry in members:
        moved = (before.owner,) if before and before.owner != entry.owner else ()
        former = (*person.former, *moved)
        after = replace(person, id=person.id or ids[number], owner=entry.owner, former=former)
        if after != before:
            change.people.append(after)
        if row.token in unused_tokens and _TOKEN.fullmatch(row.token):
            unused_tokens.remove(row.token)
            change.tokens[row.token] = after
        elif not before or (row.token and not _TOKEN.fullmatch(row.token)):
            raise InvalidInput(f"{row.place} needs a new token of its own: import the list again")
    return change
