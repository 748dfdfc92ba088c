"""Which versions of each bot count in a season, and their uploads."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from arena.errors import Unavailable
from arena.limits import MIB
from arena.service.season import entrants
from arena.service.season.history import ledger
from arena.store import Season, Store, Upload
from arena.store.upload_folder import UploadFolder
from arena.store.uploads import LABEL_LENGTH
from arena.store.values import SeasonEntry
from arena.v1.exports_pb2 import Source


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


async def participations(store: Store, season: Season) -> dict[str, Participation]:
    """By bot, for all who were expected. Before the season begins, as things stand."""
    entries, played = await _entries(store, season), await _played(store, season)
    found = {}
    for bot, entry in entries.items():
        uploads = {upload.label: upload for upload in await store.uploads.versions(bot)}
        if label := entry.hash[:LABEL_LENGTH]:
            versions = [CountedVersion(label, entry.submitted, uploads.get(label))]
        else:
            versions = [
                _version(label, at, uploads.get(label)) for label, at in played[bot].items()
            ]
        found[bot] = Participation(versions, entry.left_out)
    return found


async def sources(store: Store, folder: UploadFolder, name: str) -> AsyncIterator[Source | bytes]:
    """Each source, and then the chunks of its zip unless that is missing."""
    season = await store.seasons.named(name)
    found = await participations(store, season)
    with TemporaryDirectory(prefix="arena-") as scratch:
        copy = Path(scratch, "upload.zip")
        for bot in sorted(await store.bots.get_many(found), key=lambda bot: bot.name):
            versions, left_out = found[bot.id]
            erased = bool(bot.owner) and (await store.owners.get(bot.owner)).erased
            if not versions:
                yield Source(bot=bot.name, missing=left_out or "it has not played")
            for label, submitted, upload in versions:
                source = Source(bot=bot.name, version=label, submitted=submitted)
                if upload:
                    source.entry, source.missing = upload.entry, await _fetch(folder, upload, copy)
                else:
                    source.missing = "it has been erased" if erased else "it played remotely"
                yield source
                if not source.missing:
                    with await asyncio.to_thread(copy.open, "rb") as file:
                        while chunk := await asyncio.to_thread(file.read, MIB):
                            yield chunk


async def _fetch(folder: UploadFolder, upload: Upload, to: Path) -> str:
    """Returns why it could not."""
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
        others = [*(bot.id for bot in await entrants.expected(store, season)), *season.withdrawn]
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
