"""Moving a whole service through one file.

A match that has not ended is left out, and if it is a season's starts again after a restore. The
old service may have gone on to finish it and to publish its secret, from which any bot could work
out the cards.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple, TypeVar

from msgspec import Raw, Struct
from msgspec.structs import replace

from arena.errors import InvalidInput, Refused
from arena.files.backup_file import BackupFile
from arena.league import Result
from arena.match import pack_record
from arena.service.rating.folding import fold_results
from arena.store import Fixture, Lease, Store
from arena.store.arrivals import Arrival
from arena.store.backup import Directory, Snapshot, restore_directory, take_snapshot
from arena.store.results import LogEntry
from arena.store.upload_folder import FileLost, UploadFolder
from arena.store.values import FixtureTerms

T = TypeVar("T")

_DIRECTORY, _FIXTURES, _RESULTS = "directory.json", "fixtures.jsonl", "results.jsonl"
_FIXTURES_AT_ONCE = 1_000
_RESULTS_AT_ONCE = 100
_NO_RECORD = b"null"
_SNAPSHOTS = 5
_SNAPSHOT_PAUSE_SECONDS = 0.2


class Missing(NamedTuple):
    """A version whose file a backup lacks."""

    bot: str
    version: str
    current: bool


class Contents(NamedTuple):
    bots: int
    leagues: int
    seasons: int
    results: int
    uploads: int
    missing: list[Missing]

    @classmethod
    def of(cls, directory: Directory, results: int) -> "Contents":
        named = len(directory.bots), len(directory.leagues), len(directory.seasons)
        names, lost = {bot.id: bot.name for bot in directory.bots}, set(directory.missing)
        missing = [
            Missing(names[each.bot], each.label, directory.current.get(each.bot) == each.hash)
            for each in directory.uploads
            if each.hash in lost
        ]
        uploads = len(directory.uploads) - len(missing) + len(directory.arrivals)
        return cls(*named, results, uploads, missing)


class _Settled(Struct, omit_defaults=True):
    entry: LogEntry
    record: Raw
    casual: Fixture | None = None
    """With a result of no season."""
    keep_seconds: int = 0
    """What was left of the record's life, if it is to expire."""


async def back_up(store: Store, uploads: UploadFolder, path: Path) -> Contents:
    """Write the service as it is at this moment. It may go on playing."""
    await store.check_format(mark=False)
    with ExitStack() as held:
        (directory, results, written), arrivals = await _snapshot(store, uploads, held)
        if not directory.leagues:
            raise Refused("this Redis holds no arena, so there is nothing to back up")
        if directory.uploads:
            uploads.check()  # With the wrong folder, every file would be taken for missing.
        file = held.enter_context(BackupFile.create(path))
        for arrival, copy in arrivals:
            file.write_arrival(arrival.id, copy)
        await file.write(_FIXTURES, _fixtures(store, written))
        await file.write(_RESULTS, _settled(store, results))
        missing = [hash for hash in _hashes(directory) if not _save_upload(file, uploads, hash)]
        directory = replace(directory, arrivals=[each for each, _ in arrivals], missing=missing)
        file.write_one(_DIRECTORY, directory)
    return Contents.of(directory, results)


async def _snapshot(
    store: Store, uploads: UploadFolder, held: ExitStack
) -> tuple[Snapshot, list[tuple[Arrival, IO[bytes]]]]:
    """With copies of the uploads that are yet to be versions, whose files are soon gone.

    One whose file is not there is being written, or has just become a version, so we look again.
    """
    copies: dict[str, IO[bytes]] = {}
    for _ in range(_SNAPSHOTS):
        arrivals = (snapshot := await take_snapshot(store)).directory.arrivals
        for each in arrivals:
            if each.id not in copies:
                with suppress(FileLost):
                    copy = held.enter_context(TemporaryFile())  # noqa: SIM115
                    uploads.copy_arrival(each.id, each.digest, copy)
                    copies[each.id] = copy
        if all(each.id in copies for each in arrivals):
            break
        await asyncio.sleep(_SNAPSHOT_PAUSE_SECONDS)
    return snapshot, [(each, copies[each.id]) for each in arrivals if each.id in copies]


def _save_upload(file: BackupFile, uploads: UploadFolder, hash: str) -> bool:
    with TemporaryFile() as copy:
        try:
            uploads.copy(hash, copy)
        except FileLost:
            return False
        file.write_upload(hash, copy)
    return True


def check_backup(path: Path) -> Contents:
    """Read a backup to its end, and refuse it if any of it is damaged."""
    with BackupFile.open(path) as file:
        directory = file.read_one(_DIRECTORY, Directory)
        for _ in file.read(_FIXTURES, Fixture):
            pass
        for hash in _hashes(directory):
            with file.read_upload(hash):
                pass
        for arrival in directory.arrivals:
            with file.read_arrival(arrival.id, arrival.digest):
                pass
        results = 0
        for settled in file.read(_RESULTS, _Settled):
            results += 1
            if settled.casual:
                _terms(directory, settled.casual)
        return Contents.of(directory, results)


async def restore(store: Store, uploads: UploadFolder, path: Path) -> None:
    """Fill an empty store, by the writes that first made what the backup holds."""
    await store.health()
    with BackupFile.open(path) as file:
        await restore_directory(store, directory := file.read_one(_DIRECTORY, Directory))
        for hash in _hashes(directory):
            with file.read_upload(hash) as copy:
                uploads.put(hash, copy)
        for arrival in directory.arrivals:
            with file.read_arrival(arrival.id, arrival.digest) as copy:
                uploads.put_arrival(arrival.id, copy)
        for _, fixtures in groupby(file.read(_FIXTURES, Fixture), lambda each: each.season):
            for batch in _batches(fixtures, _FIXTURES_AT_ONCE):
                if not await store.seasons.write(batch):
                    raise InvalidInput(
                        f"the backup's fixtures are out of order at {batch[0].match}"
                    )
        for settled in _batches(file.read(_RESULTS, _Settled), _RESULTS_AT_ONCE):
            casual = [each.casual for each in settled if each.casual]
            await store.casual.reopen([(each, _terms(directory, each)) for each in casual])
            await asyncio.gather(*(_settle(store, each) for each in settled))
    while await fold_results(store):
        pass
    await store.end_restore()


def _hashes(directory: Directory) -> list[str]:
    """Bots with the same content share a file."""
    return sorted({upload.hash for upload in directory.uploads}.difference(directory.missing))


def _terms(directory: Directory, casual: Fixture) -> FixtureTerms:
    if casual.terms not in directory.casual.terms:
        raise InvalidInput(f"the backup has match {casual.match}, but not its terms")
    return directory.casual.terms[casual.terms]


async def _fixtures(store: Store, written: Mapping[str, int]) -> AsyncIterator[Fixture]:
    for season in sorted(written, key=int):
        async for page in store.seasons.pages(season, range(1, written[season] + 1)):
            for fixture in page:
                yield fixture


async def _settled(store: Store, count: int) -> AsyncIterator[_Settled]:
    async for entry in store.results.entries(count):
        record = await store.matches.record(entry.match) if isinstance(entry, Result) else None
        settled = _Settled(entry, Raw(record or _NO_RECORD))
        if isinstance(entry, Result) and not entry.season:
            settled.casual = await store.seasons.fixture(entry.match)
            settled.keep_seconds = await store.matches.record_kept_for(entry.match)
        yield settled


async def _settle(store: Store, settled: _Settled) -> None:
    entry, match, record = settled.entry, settled.entry.match, bytes(settled.record)
    packed = b"" if record == _NO_RECORD else pack_record(record)
    if not isinstance(entry, Result):
        if not await store.amendments.add(entry):
            raise InvalidInput(f"the backup amends match {match}, but has no result for it")
    elif not await store.matches.finish(
        Lease(match, 0), 0, entry, packed, keep_seconds=settled.keep_seconds
    ):
        raise InvalidInput(f"the backup has a result for match {match}, but no such fixture")


def _batches(values: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(values)
    while batch := list(islice(rest, size)):
        yield batch
