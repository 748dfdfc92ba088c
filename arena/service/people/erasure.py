"""Erasing a person or a class. Details go last, so that an erasure can be repeated if cut off."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from arena.errors import NotFound, Refused, quoted
from arena.names import fold
from arena.service.people import actions, courses
from arena.service.people.aliases import alias, gives_away, is_alias
from arena.service.people.roster import matching
from arena.service.people.roster_edit import owner_name
from arena.service.uploading.arrivals import discard
from arena.store import Assignment, Bot, Caller, Owner, Store
from arena.store.roster import Census, Person, RosterChange
from arena.store.upload_folder import UploadFolder
from arena.v1.courses_pb2 import EraseCourseResponse
from arena.v1.roster_pb2 import ErasePersonResponse


async def erase(
    store: Store, folder: UploadFolder, who: str, course: str = ""
) -> ErasePersonResponse:
    """From that course, or else from all."""
    only = (await courses.find(store, course)).id if course else None
    return await _erase(store, folder, partial(_named, who=who, course=only))


async def erase_course(store: Store, folder: UploadFolder, name: str) -> EraseCourseResponse:
    course = await store.courses.named(name)
    if not course.is_default:
        await courses.close(store, course)
    for assistant in course.assistants.values():
        await courses.remove_assistant(store, name, assistant)
    count = len(await store.roster.of_course(course.id))
    report = await _erase(store, folder, lambda census: census.within(course.id).people)
    return EraseCourseResponse(people=count, uploads=report.uploads)


async def _erase(
    store: Store, folder: UploadFolder, chosen: Callable[[Census], list[Person]]
) -> ErasePersonResponse:
    report = ErasePersonResponse()
    while True:
        people = chosen(census := await store.roster.census())
        alone = _theirs_alone(census, people)
        for id in alone:  # So that they cannot sign in again meanwhile.
            alone[id] = await store.owners.update(id, lambda stored: replace(stored, subject=""))
        holders = [Caller("owner", person=person.id) for person in people if person.id]
        await store.tokens.revoke([*holders, *(Caller("owner", owner=id) for id in alone)])
        # Their bots are listed only now, when they can make no more.
        bots = [bot for owner in alone for bot in await store.bots.of_owner(owner)]
        await store.tokens.revoke(Caller("bot", bot.id) for bot in bots)
        for arrival in await store.arrivals.all():
            if arrival.owner in alone:
                await discard(store, folder, arrival, keep_receipt=False)
                report.uploads += 1
        report.uploads += await _remove_uploads(store, folder, bots)

        census = await store.roster.census()
        if chosen(census) != people or _theirs_alone(census, people) != alone:
            continue
        change = _anonymous(census, people, alone)
        renamed = {new.name: old.name for old, new in change.bots if old and old.name != new.name}
        details = [*renamed.values(), *(each.team for each in people if each.owner in alone)]
        details += [text for each in people for text in (each.name, each.email, each.student_id)]
        await _pass_on_extensions(store, census, people)
        report.actions += await actions.forget(store, details)
        if await store.roster.write(census, change):
            report.renamed.extend(renamed)
            for _, bot in change.bots:
                (report.retired if bot.retired else report.kept).append(bot.name)
            return report


def _named(census: Census, who: str, course: str | None) -> list[Person]:
    """Their place in each course. Somebody who is on no class list has one with no `id`."""
    if course is None:
        people = census.people + [_as_person(owner) for owner in census.owners if owner.email]
        owners = [o for o in census.owners if fold(o.name) == fold(who) and not o.erased]
    else:
        people, owners = census.within(course).people, []
    found = matching(people, who)
    for owner in owners:
        members = [person for person in people if person.owner == owner.id]
        found += [each for each in members or [_as_person(owner)] if each not in found]
    if not found:
        raise NotFound(
            f"no person or owner is {quoted(who)}: see `arena roster list` and `arena owner list`"
        )
    # Ids may be another school's, and names another person's: only an address is the same person's.
    addresses = {fold(each.email) for each in found}
    if len(found) > 1 and (len(addresses) > 1 or "" in addresses):
        raise Refused(
            f"{len(found)} people are {quoted(who)}: give an e-mail address or an id, or --course"
        )
    return found + [p for p in people if p.email and fold(p.email) in addresses and p not in found]


def _as_person(owner: Owner) -> Person:
    return Person("", owner.name, owner.email, owner=owner.id)


def _theirs_alone(census: Census, people: Sequence[Person]) -> dict[str, Owner]:
    """The owners that nobody else acts for, or is graded by."""
    ids = {person.id for person in people}
    others = [each for each in census.people if each.id not in ids]
    theirs = {owner for person in people for owner in person.owners}
    theirs -= {each.owner for each in others} | {m.owner for each in others for m in each.history}
    return {owner.id: owner for owner in census.owners if owner.id in theirs}


async def _remove_uploads(store: Store, folder: UploadFolder, bots: Sequence[Bot]) -> int:
    for bot in bots:
        await store.uploads.retire(bot.id)
    uploads = [upload for bot in bots for upload in await store.uploads.versions(bot.id)]
    hashes = {upload.hash for upload in uploads}
    # Bots with the same content share a file.
    ids = {bot.id for bot in bots}
    for other in await store.bots.all() if hashes else ():
        if other.id not in ids:
            hashes -= {upload.hash for upload in await store.uploads.versions(other.id)}
    for hash in hashes:
        await asyncio.to_thread(folder.remove, hash)
    for bot in bots:
        await store.uploads.erase(bot.id)
    return len(uploads)


async def _pass_on_extensions(store: Store, census: Census, people: Sequence[Person]) -> None:
    """An extension is the whole team's, so the teammates' marks must not go with it."""
    leaving = {person.id: person for person in people}

    def passed_on(stored: Assignment) -> Assignment:
        kept = {id: time for id, time in stored.extensions.items() if id not in leaving}
        for id in stored.extensions.keys() & leaving:
            owner = stored.team_of(leaving[id]).owner
            for other in census.people if owner else ():
                if other.id not in leaving and stored.team_of(other).owner == owner:
                    kept[other.id] = max(kept.get(other.id, 0), stored.extensions[id])
        return replace(stored, extensions=kept)

    for assignment in await store.assignments.all():
        await store.assignments.update(assignment.id, passed_on)


def _anonymous(
    census: Census, people: Sequence[Person], alone: Mapping[str, Owner]
) -> RosterChange:
    change = RosterChange(erased=[person for person in people if person.id])
    names = {fold(owner.name) for owner in census.owners}
    for owner in alone.values():
        # Its id stays taken, since its bots still refer to it.
        nobody = Owner(owner.id, owner_name("erased", owner.id, names), quota=0, erased=True)
        change.owners.append((owner, nobody))
    taken, members = {fold(bot.name) for bot in census.bots}, defaultdict(list)
    for person in people:
        for id in person.owners:
            members[id].append(person)
    for bot in (each for each in census.bots if each.owner in members):
        after = replace(bot, version="") if bot.owner in alone else bot
        # Any name that they chose may be one by which they are known.
        known = members[bot.owner]
        if gives_away(bot.name, known) or (bot.owner in alone and not is_alias(bot.name)):
            after = replace(after, name=alias(secrets.token_hex(), "", taken, known))
            taken.add(after.name)
        change.bots.append((bot, after))
    return change
