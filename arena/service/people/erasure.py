"""Erasing a person. Their details go last, so that an erasure that was cut off can be repeated."""

import asyncio
import secrets
from collections.abc import Sequence

from msgspec.structs import replace

from arena.errors import NotFound, Refused, quoted
from arena.names import fold
from arena.service.people import actions
from arena.service.people.aliases import alias, gives_away, is_alias
from arena.service.people.roster import matching, owner_name
from arena.service.uploading.arrivals import discard
from arena.store import Bot, Caller, Owner, Store
from arena.store.roster import Census, Person, RosterChange
from arena.store.upload_folder import UploadFolder
from arena.v1.roster_pb2 import ErasePersonResponse


async def erase(store: Store, folder: UploadFolder, who: str) -> ErasePersonResponse:
    report = ErasePersonResponse()
    while True:
        person, alone = _subject(await store.roster.census(), who)
        holders = [Caller("owner", person=person.id)] if person.id else []
        await store.tokens.revoke([*holders, *(Caller("owner", owner=each.id) for each in alone)])
        # Only now, when they can make no more.
        bots = [bot for owner in alone for bot in await store.bots.of_owner(owner.id)]
        await store.tokens.revoke(Caller("bot", bot.id) for bot in bots)
        for arrival in await store.uploads.arrivals.all():
            if any(arrival.owner == owner.id for owner in alone):
                await discard(store, folder, arrival, keep_receipt=False)
                report.uploads += 1
        report.uploads += await _remove_uploads(store, folder, bots)

        census = await store.roster.census()
        if _subject(census, who) != (person, alone):
            continue
        change = _anonymous(census, person, alone)
        renamed = {new.name: old.name for old, new in change.bots if old and old.name != new.name}
        details = [person.name, person.email, person.student_id, *renamed.values()]
        if any(owner.id == person.owner for owner in alone):
            details.append(person.team)
        report.actions += await actions.forget(store, details)
        if await store.roster.write(census, change):
            report.renamed.extend(renamed)
            for _, bot in change.bots:
                (report.retired if bot.retired else report.kept).append(bot.name)
            return report


def _subject(census: Census, who: str) -> tuple[Person, list[Owner]]:
    """With the owners that nobody else acts for. One who is on no class list has no `id`."""
    owners = [each for each in census.owners if fold(each.name) == fold(who) and not each.erased]
    found = matching(census.people, who)
    for owner in owners:
        members = [person for person in census.people if person.owner == owner.id]
        found += members or [Person("", owner.name, owner=owner.id)]
    if not found:
        raise NotFound(
            f"no person or owner is {quoted(who)}: see `arena roster list` and `arena owner list`"
        )
    person, *others = found
    if others:
        raise Refused(f"{len(found)} people are {quoted(who)}: give an e-mail address or an id")
    theirs = {person.owner, *person.former} - {
        each.owner for each in census.people if each != person
    }
    return person, [owner for owner in census.owners if owner.id in theirs]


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


def _anonymous(census: Census, person: Person, alone: Sequence[Owner]) -> RosterChange:
    change = RosterChange(erased=[person] if person.id else [])
    names = {fold(owner.name) for owner in census.owners}
    for owner in alone:
        # Its id stays taken, since its bots still refer to it.
        nobody = Owner(owner.id, owner_name("erased", owner.id, names), quota=0, erased=True)
        change.owners.append((owner, nobody))
    taken = {fold(bot.name) for bot in census.bots}
    for bot in census.bots:
        if bot.owner not in (person.owner, *person.former):
            continue
        is_theirs = any(owner.id == bot.owner for owner in alone)
        after = replace(bot, version="") if is_theirs else bot
        # Any name that they chose may be one by which they are known.
        if gives_away(bot.name, [person]) or (is_theirs and not is_alias(bot.name)):
            after = replace(after, name=alias(secrets.token_hex(), "", taken, [person]))
            taken.add(after.name)
        change.bots.append((bot, after))
    return change
