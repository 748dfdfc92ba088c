"""The uploads that a runner has unpacked."""

import asyncio
import shutil
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from arena.errors import Unavailable
from arena.files.uploads import unpack
from arena.store.upload_folder import UploadFolder

_BLOCK_BYTES = 4096


class Unpacked(NamedTuple):
    folder: Path
    entry: str
    size: int = 0


class Shelf:
    """Each is fetched once. Past `most_bytes`, those that have been idle for longest go."""

    def __init__(self, uploads: UploadFolder, folder: Path, most_bytes: int) -> None:
        self._uploads, self._folder, self._most_bytes = uploads, folder, most_bytes
        self._kept: dict[str, asyncio.Task[Unpacked]] = {}
        """By hash; the last to be wanted comes last."""
        self._users: Counter[str] = Counter()

    @asynccontextmanager
    async def holding(self, hash: str) -> AsyncIterator[Unpacked]:
        """Raises an `ArenaError` if it cannot be fetched or unpacked."""
        getting = self._kept.pop(hash, None) or asyncio.create_task(self._get(hash))
        self._kept[hash] = getting
        self._users[hash] += 1
        try:
            # If this match cannot wait for a slow download, its next attempt will find it done.
            yield await asyncio.shield(getting)
        finally:
            self._users -= Counter([hash])

    async def _get(self, hash: str) -> Unpacked:
        try:
            unpacked = await asyncio.to_thread(self._unpack, hash)
        except BaseException:
            del self._kept[hash]
            raise
        for old in self._make_room(unpacked.size):
            await asyncio.to_thread(shutil.rmtree, old.folder.parent, ignore_errors=True)
        return unpacked

    def _make_room(self, size: int) -> list[Unpacked]:
        there = {hash: task.result() for hash, task in self._kept.items() if task.done()}
        excess = size + sum(each.size for each in there.values()) - self._most_bytes
        going = []
        for hash, unpacked in there.items():
            if excess > 0 and not self._users[hash]:
                del self._kept[hash]
                excess -= unpacked.size
                going.append(unpacked)
        return going

    def _unpack(self, hash: str) -> Unpacked:
        try:
            place = Path(mkdtemp(dir=self._folder))
            try:
                archive, folder = place / "upload.zip", place / "bot"
                self._uploads.fetch(hash, archive)
                entry = unpack(archive, folder)
                archive.unlink()
                size = sum(_BLOCK_BYTES + path.stat().st_size for path in folder.rglob("*"))
            except BaseException:
                shutil.rmtree(place, ignore_errors=True)
                raise
        except OSError as error:
            raise Unavailable(f"cannot unpack the upload {hash[:12]}: {error.strerror}") from None
        return Unpacked(folder, entry, size)
