"""Taking in an upload, from its first byte to the queue of trials.

Until it is accepted it is held in files that have no name, so that nothing can be left behind.
"""

import asyncio
import json
import math
import sys
from collections import Counter
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO
from weakref import WeakValueDictionary

import msgspec

from arena.errors import InvalidInput, NotFound, OverLimit, Refused, Unavailable, quoted
from arena.files.languages import Languages, offered_by, require_offered
from arena.files.uploads import Packed, check_size
from arena.limits import MIB, limits
from arena.names import check_name, fold
from arena.service import bots
from arena.service.access import ORGANISER, require_in_play
from arena.service.uploading import runtime
from arena.service.uploading.uploads import in_full, managed
from arena.store import Bot, Caller, Store
from arena.store.upload_folder import UploadFolder
from arena.v1.uploads_pb2 import Submission, UploadHeader

_RUNNER_START_SECONDS = 60
_REPACKS_AT_ONCE = 2
_REPACK_SECONDS = 600
_REFUSALS = {kind.__name__: kind for kind in (InvalidInput, OverLimit)}


class Intake:
    def __init__(self, store: Store, folder: UploadFolder) -> None:
        self._store = store
        self._folder = folder
        self._open: Counter[Caller] = Counter()
        self._repacks = asyncio.Semaphore(_REPACKS_AT_ONCE)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        """Uploads that share a quota are judged one at a time, in the order of their receipt."""

    async def submit(
        self, caller: Caller, header: UploadHeader, chunks: AsyncIterable[bytes]
    ) -> Submission:
        """No chunk is asked for until all that can be checked without them has been."""
        with self._counted(caller):
            bot = await self._admit(caller, header.bot)
            check_size(header.size, limits())
            if (runners := await runtime.show(self._store, _RUNNER_START_SECONDS)).problem:
                raise Refused(runners.problem)
            require_offered(header.entry, offered := offered_by(runners.runtimes))
            await self._check_room(bot, 1)
            turn = self._turns.setdefault(bot.owner or f"bot {fold(bot.name)}", asyncio.Lock())
            with _scratch() as sent, _scratch() as canonical:
                async for chunk in chunks:
                    await asyncio.to_thread(sent.write, chunk)
                async with self._store.uploads.receiving() as received, turn:
                    async with self._repacks:
                        packed = await _repack(sent, canonical, header.entry, offered)
                    require_offered(packed.entry, offered)
                    _check_processor(packed, {each.processor for each in runners.runtimes})
                    return await _to_the_end(
                        asyncio.create_task(
                            self._keep(caller, bot.name, packed, canonical, received)
                        )
                    )

    async def _admit(self, caller: Caller, name: str) -> Bot:
        """The bot; or, with no id, the one that would be registered."""
        try:
            bot = await managed(self._store, caller, name)
        except NotFound:
            owner = await bots.check_may_register(self._store, caller)
            return Bot("", check_name(name), owner=owner)
        require_in_play(bot)
        if await self._store.uploads.trials_of(bot.id) >= (most := limits().trials):
            raise OverLimit(
                f"{quoted(bot.name)} has {most:,} uploads whose trials have not ended, which is "
                "the limit (ARENA_MAX_TRIALS): wait for one of them"
            )
        return bot

    async def _check_room(self, bot: Bot, size: int) -> None:
        """Each upload counts in whole MiB, so that the quota bounds their number too."""
        if bot.owner:
            sharers = [each.id for each in await self._store.bots.of_owner(bot.owner)]
        else:
            sharers = [bot.id] if bot.id else []
        used = sum(math.ceil(each / MIB) for each in await self._store.uploads.sizes(sharers))
        if used * MIB + size > (most := limits().stored_bytes):
            raise OverLimit(
                f"there is no room for this: the {'owner' if bot.owner else 'bot'}'s uploads take "
                f"{used:,} MiB of {most / MIB:,g}. Ask the organiser to raise "
                "ARENA_MAX_STORED_BYTES"
            )

    async def _keep(
        self, caller: Caller, name: str, packed: Packed, file: IO[bytes], received: float
    ) -> Submission:
        store, token = self._store, ""
        bot = await self._admit(caller, name)  # Much may have changed since the header came.
        if not (bot.id and await store.uploads.get(bot.id, packed.hash)):
            await self._check_room(bot, packed.size)
        await asyncio.to_thread(self._folder.put, packed.hash, file)
        if not bot.id:
            token = (await bots.register(store, name, owner=bot.owner)).token
            bot = await store.bots.named(name)
        if not (upload := await store.uploads.add(bot.id, packed, received)):
            raise Refused(f"{quoted(bot.name)} has just been retired")
        return Submission(version=await in_full(store, bot, upload), token=token)

    @contextmanager
    def _counted(self, caller: Caller) -> Iterator[None]:
        if caller != ORGANISER and self._open[caller] >= (most := limits().open_uploads):
            raise OverLimit(f"the limit is {most:,} uploads at once (ARENA_MAX_OPEN_UPLOADS)")
        self._open[caller] += 1
        try:
            yield
        finally:
            self._open -= Counter([caller])


@contextmanager
def _scratch() -> Iterator[IO[bytes]]:
    try:
        with TemporaryFile() as file:
            yield file
    except OSError as error:
        raise Unavailable(f"the referee cannot take in an upload: {error.strerror}") from None


async def _repack(sent: IO[bytes], canonical: IO[bytes], entry: str, known: Languages) -> Packed:
    """In a process, since a thread that parses a zip or Python would hold up the tables."""
    sent.flush()
    files = (sent.fileno(), canonical.fileno())
    wanted = msgspec.json.encode((entry, known)).decode()
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "arena.files.uploads", *map(str, files), wanted),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        pass_fds=files,
    )
    try:
        async with asyncio.timeout(_REPACK_SECONDS):
            printed, _ = await process.communicate()
    except TimeoutError:
        raise OverLimit(f"the upload took over {_REPACK_SECONDS} s to unpack") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        raise Unavailable("the referee failed to unpack the upload: see its log")
    told = json.loads(printed)
    if "error" in told:
        raise _REFUSALS[told["error"]](told["why"])
    return Packed(**told)


def _check_processor(packed: Packed, processors: set[str]) -> None:
    if packed.processor and packed.processor not in processors:
        raise InvalidInput(
            f"{quoted(packed.entry)} is a program for {packed.processor}, and this arena's runners "
            f"are {' and '.join(sorted(processors))}: build it for that"
        )


async def _to_the_end(task: asyncio.Task[Submission]) -> Submission:
    """A caller that hangs up now must not leave a file that no version names."""
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.gather(task, return_exceptions=True)
