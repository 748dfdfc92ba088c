"""The uploads that a runner has unpacked and built."""

import asyncio
import secrets
import shutil
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from arena.errors import Unavailable
from arena.files.uploads.archive import unpack
from arena.sandbox import RunnableBot, Slot, prepare_upload
from arena.store import Upload
from arena.store.upload_folder import UploadFolder

_BLOCK_BYTES = 4096


class _Cached(NamedTuple):
    bot: RunnableBot
    place: Path
    size: int


class UploadCache:
    """Each is fetched and built once. Past `most_bytes`, those idle for longest go."""

    def __init__(self, uploads: UploadFolder, most_bytes: int) -> None:
        self._uploads, self._most_bytes = uploads, most_bytes
        self._cached: dict[str, asyncio.Task[_Cached]] = {}
        """By hash, least recently used first."""
        self._users: Counter[str] = Counter()

    @asynccontextmanager
    async def holding(self, upload: Upload, slot: Slot) -> AsyncIterator[RunnableBot]:
        """Raises `ProgramFailed`, or another `ArenaError` if it cannot be fetched or unpacked."""
        hash = upload.hash
        getting = self._cached.pop(hash, None) or asyncio.create_task(self._get(upload, slot))
        self._cached[hash] = getting
        self._users[hash] += 1
        try:
            # If this match cannot wait for a slow download, its next attempt will find it done.
            bot = (await asyncio.shield(getting)).bot
            yield bot._replace(reads_lines=True) if upload.reads_lines else bot
        finally:
            self._users -= Counter([hash])

    async def _get(self, upload: Upload, slot: Slot) -> _Cached:
        place = slot.folder / secrets.token_hex(8)
        try:
            entry = await asyncio.to_thread(self._unpack, upload.hash, place)
            bot = await prepare_upload(slot, place / "bot", entry, upload.language)
            cached = _Cached(bot, place, await asyncio.to_thread(_size_of, place))
        except BaseException as error:
            del self._cached[upload.hash]
            await asyncio.to_thread(shutil.rmtree, place, ignore_errors=True)
            if isinstance(error, OSError):
                cause = error.strerror
                raise Unavailable(f"cannot unpack the upload {upload.label}: {cause}") from None
            raise
        for old in self._make_room(cached.size):
            await asyncio.to_thread(shutil.rmtree, old.place, ignore_errors=True)
        return cached

    def _make_room(self, size: int) -> list[_Cached]:
        there = {hash: task.result() for hash, task in self._cached.items() if task.done()}
        excess = size + sum(each.size for each in there.values()) - self._most_bytes
        evicted = []
        for hash, cached in there.items():
            if excess > 0 and not self._users[hash]:
                del self._cached[hash]
                excess -= cached.size
                evicted.append(cached)
        return evicted

    def _unpack(self, hash: str, place: Path) -> str:
        place.mkdir(mode=0o700)
        self._uploads.fetch(hash, archive := place / "upload.zip")
        entry = unpack(archive, place / "bot")
        archive.unlink()
        return entry


def _size_of(folder: Path) -> int:
    return sum(_BLOCK_BYTES + path.stat().st_size for path in folder.rglob("*"))
