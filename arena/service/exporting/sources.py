"""Which versions of each bot count in a season or an assignment, and their uploads."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from arena.errors import NotFound, Unavailable
from arena.files.starter import base_code
from arena.games.rules import Rules
from arena.service.assignments import assignments
from arena.service.assignments.marks import MarkBook
from arena.service.season import entrants
from arena.service.season.history import ledger
from arena.store import Assignment, Bot, Season, Store, Upload
from arena.store.roster import Membership, Person
from arena.store.upload_folder import UploadFolder
from arena.store.values import SeasonEntry
from arena.units import MIB
from arena.v1.assignments_pb2 import AssignmentName
from arena.v1.exports_pb2 import Author, BaseFile, Source


class CountedVersion(NamedTuple):
    label: str
    submitted: float | None
    upload: Upload | None
    """None if it was only declared, or has been erased."""


class Participation(NamedTuple):
    """What a bot had to do with a season."""

    versions: list[CountedVersion]
    """The frozen one, or else all that have played, oldest first."""
    left_out: str = ""


class HandedIn(NamedTuple):
    source: Source
    team: str
    """The id of the bot's owner, or else the bot's own."""
    upload: Upload | None


class ClassWork(NamedTuple):
    """All that was handed in for a season or an assignment, by the bots' names."""

    name: str
    rules: Rules
    handed_in: list[HandedIn]


async def participations(store: Store, season: Season) -> dict[str, Participation]:
    """By bot, for all who were expected. Before the season begins, as things stand."""
    entries, played = await _entries(store, season), await _played(store, season)
    found = {}
    for bot, entry in entries.items():
        uploads = {upload.label: upload for upload in await store.uploads.versions(bot)}
        if label := entry.label:
            versions = [CountedVersion(label, entry.submitted, uploads.get(label))]
        else:
            versions = [
                _version(label, at, uploads.get(label)) for label, at in played[bot].items()
            ]
        found[bot] = Participation(versions, entry.left_out)
    return found


async def work_named(store: Store, named: AssignmentName) -> ClassWork:
    """That of the assignment or, if there is none of that name, of the season."""
    try:
        assignment = await assignments.find(store, named)
    except NotFound:
        if named.course or not await store.seasons.find(named.name):
            raise
        return await work_of_season(store, named.name)
    return await work_of_assignment(store, assignment)


async def work_of_season(store: Store, name: str) -> ClassWork:
    season = await store.seasons.named(name)
    found = await participations(store, season)
    teams = [(person, person.at(season.teams_at)) for person in await store.roster.all()]
    bots = await store.bots.get_many(found)
    return ClassWork(season.name, season.rules, await _handed_in(store, bots, found, teams))


async def work_of_assignment(store: Store, assignment: Assignment) -> ClassWork:
    """A late upload is there beside the one in time, if both are marked."""
    book, found = await MarkBook.read(store, assignment), {}
    stored = await store.uploads.versions_of_many([work.bot.id for work in book.work.values()])
    for work in book.work.values():
        uploads = {upload.hash: upload for upload in stored[work.bot.id]}
        entries = (version.entry for version in work.versions)
        versions = [CountedVersion(e.label, e.submitted, uploads.get(e.hash)) for e in entries]
        found[work.bot.id] = Participation(versions, work.note)
    teams = [(person, assignment.team_of(person)) for person in book.people]
    marked = {(mark.bot, mark.version) for mark in map(book.mark_of, book.people)}
    bots = [work.bot for work in book.work.values()]
    handed_in = await _handed_in(store, bots, found, teams, marked)
    return ClassWork(assignment.title, book.terms.rules, handed_in)


async def sources(
    folder: UploadFolder, work: ClassWork, *, with_base_code: bool = False
) -> AsyncIterator[BaseFile | Source | bytes]:
    """Each source, and then the chunks of its zip unless that is missing."""
    if with_base_code:
        for name, text in (await asyncio.to_thread(base_code, work.rules)).items():
            yield BaseFile(name=name, text=text)
    with TemporaryDirectory(prefix="arena-") as scratch:
        copy = Path(scratch, "upload.zip")
        for source, _, upload in work.handed_in:
            if upload:
                source.missing = await _fetch(folder, upload, copy)
            yield source
            if not source.missing:
                with await asyncio.to_thread(copy.open, "rb") as file:
                    while chunk := await asyncio.to_thread(file.read, MIB):
                        yield chunk


async def _handed_in(
    store: Store,
    bots: Iterable[Bot],
    found: Mapping[str, Participation],
    teams: Iterable[tuple[Person, Membership]],
    marked: Collection[tuple[str, str]] = (),
) -> list[HandedIn]:
    """`marked` are the bots' names and the versions that stand for their teams, if known."""
    members, team_names = defaultdict[str, list[Author]](list), {}
    for person, team in teams:
        if team.owner:
            author = Author(name=person.name, email=person.email, student_id=person.student_id)
            members[team.owner].append(author)
            team_names[team.owner] = team.team
    names = {person.id: person.name for person in await store.roster.all()}
    owners = {owner.id: owner for owner in await store.owners.all()}
    handed_in = []
    for bot in sorted(bots, key=lambda bot: bot.name):
        versions, left_out = found[bot.id]
        erased = bool(bot.owner) and owners[bot.owner].erased
        authors = members[bot.owner]
        if bot.owner and not authors and not erased:
            authors = [Author(name=owners[bot.owner].name)]
        for label, submitted, upload in versions or [CountedVersion("", None, None)]:
            source = Source(bot=bot.name, version=label, submitted=submitted, authors=authors)
            source.team = team_names.get(bot.owner, "")
            if upload:
                source.entry, source.received = upload.entry, upload.received
                source.sent_by = names.get(upload.sender, "")
            elif versions:
                source.missing = "it has been erased" if erased else "it played remotely"
            else:
                source.missing = left_out or "it has not played"
            handed_in.append(HandedIn(source, bot.owner or f"bot {bot.id}", upload))
    _mark_superseded([each for each in handed_in if each.upload], marked)
    return handed_in


def _mark_superseded(uploaded: list[HandedIn], marked: Collection[tuple[str, str]]) -> None:
    def rank(each: HandedIn) -> tuple[bool, float]:
        return (each.source.bot, each.source.version) in marked, each.source.submitted

    standing = {each.team: each for each in sorted(uploaded, key=rank)}
    for each in uploaded:
        each.source.superseded = each is not standing[each.team]


async def _fetch(folder: UploadFolder, upload: Upload, to: Path) -> str:
    """Returns why the file could not be fetched, or else nothing."""
    try:
        await asyncio.to_thread(folder.fetch, upload.hash, to)
    except Unavailable as error:
        return str(error)
    return ""


async def _entries(store: Store, season: Season) -> dict[str, SeasonEntry]:
    if season.bots:
        entries = dict.fromkeys(season.bots, SeasonEntry()) | season.entries
        others = [bot for bot in season.withdrawn if bot not in entries]
    else:
        entries = {}
        others = [*await entrants.expected_ids(store, season), *season.withdrawn]
    if season.deadline is None:
        return entries | dict.fromkeys(others, SeasonEntry())
    frozen = await entrants.freeze(store, season, await store.bots.get_many(others))
    return entries | frozen.entries


async def _played(store: Store, season: Season) -> defaultdict[str, dict[str, float]]:
    """By bot, when each version first played a match that counts."""
    first: defaultdict[str, dict[str, float]] = defaultdict(dict)
    async for _, result, void in ledger(store, season):
        if result and not void and result.dealt:
            for each in result.entrants:
                since = first[each.bot].get(each.version, result.began)
                first[each.bot][each.version] = min(since, result.began)
    for bot, versions in first.items():
        first[bot] = dict(sorted(versions.items(), key=lambda each: each[1]))
    return first


def _version(label: str, played: float, upload: Upload | None) -> CountedVersion:
    if upload is None:
        return CountedVersion(label, None, None)
    before = [time for time in upload.times if time <= played]
    return CountedVersion(label, max(before, default=upload.received), upload)
