"""Admitting uploads, and making versions of those whose last byte has come.

The process that took one in finishes it. If that fails, its lease runs out, and any referee does.
Every step can be repeated, and by two referees at once.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import IO, NamedTuple

import structlog

from arena.errors import AlreadyExists, ArenaError, OverLimit, Refused, Unavailable, quoted
from arena.files.uploads.archive import Packed
from arena.limits import limits
from arena.names import check_name
from arena.service import bots
from arena.service.access import managed_bot, require_manager
from arena.service.uploading.unpacking import Crashed, scratch, unpack
from arena.service.uploading.uploads import require_may_change
from arena.store import Bot, Caller, Store, Upload
from arena.store.arrivals import LEASE_SECONDS, Arrival
from arena.store.upload_folder import FileLost, UploadFolder
from arena.store.values import DEFAULT_COURSE
from arena.units import MIB

log = structlog.get_logger()

_LOOK_SECONDS = 1
_MOST_CRASHES = 3
_REST_OF_BATCH_SECONDS = 10
"""Staff bring in a whole class's work at once, and no final should begin with the first few."""


class Finished(NamedTuple):
    bot: Bot
    upload: Upload
    token: str
    """Empty unless the bot was registered just now."""


async def finish_arrivals(store: Store, folder: UploadFolder) -> None:
    """Runs for as long as a referee does."""
    while True:
        with suppress(Unavailable):  # The referee reports a Redis that is away.
            while await finish_abandoned(store, folder):
                pass
        await asyncio.sleep(_LOOK_SECONDS)


async def finish_abandoned(store: Store, folder: UploadFolder) -> bool:
    """Take up the oldest upload that nobody is finishing. Returns whether there was one."""
    if not (arrival := await store.arrivals.claim()):
        return False
    try:
        with leased(store, arrival):
            await _resume(store, folder, arrival)
    except Unavailable as error:
        log.warning("an upload is held up", arrival=arrival.id, reason=str(error))
    except ArenaError as error:
        log.warning("an upload was given up", arrival=arrival.id, reason=str(error))
    except Exception:  # It must not take the tables down with it.
        log.exception("an upload could not be finished", arrival=arrival.id)
        if await store.arrivals.count_failure(arrival.id) >= _MOST_CRASHES:
            await discard(store, folder, arrival, keep_receipt=True)
    return True


def leased(store: Store, arrival: Arrival) -> AbstractContextManager[None]:
    return _repeating(partial(store.arrivals.renew, arrival.id))


@asynccontextmanager
async def expected(store: Store, id: str) -> AsyncIterator[None]:
    """While its bytes come. If they all do, it is expected until it is added."""
    await store.arrivals.expect(id)
    try:
        with _repeating(partial(store.arrivals.expect, id)):
            yield
    except BaseException:
        with suppress(Unavailable):
            await store.arrivals.stop_expecting(id)
        raise


@contextmanager
def _repeating(renew: Callable[[], Awaitable[None]]) -> Iterator[None]:
    async def repeat() -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            with suppress(Unavailable):
                await renew()

    repeating = asyncio.create_task(repeat())
    try:
        yield
    finally:
        repeating.cancel()


async def finish(store: Store, folder: UploadFolder, arrival: Arrival, sent: IO[bytes]) -> Finished:
    """After `Unavailable` it is still to be finished. After any other refusal nothing is left."""
    try:
        with scratch() as canonical:
            packed = await unpack(arrival, sent, canonical)
            finished = await _keep(store, folder, arrival, packed, canonical)
    except Crashed as error:
        if await store.arrivals.count_failure(arrival.id) < _MOST_CRASHES:
            raise
        await discard(store, folder, arrival, keep_receipt=True)
        raise Refused(str(error)) from None
    except Unavailable:
        raise
    except ArenaError:
        await discard(store, folder, arrival, keep_receipt=False)
        raise
    await store.arrivals.note_version(arrival.id, finished.bot.id, packed.hash)
    await discard(store, folder, arrival, keep_receipt=True)
    return finished


async def discard(
    store: Store, folder: UploadFolder, arrival: Arrival, *, keep_receipt: bool
) -> None:
    """The file goes first, so that there is never one that the store does not know of."""
    await asyncio.to_thread(folder.remove_arrival, arrival.id)
    await store.arrivals.remove(arrival.id, keep_receipt=keep_receipt)


async def _resume(store: Store, folder: UploadFolder, arrival: Arrival) -> None:
    if (receipt := await store.arrivals.receipt(arrival.id)) and receipt.hash:
        await discard(store, folder, arrival, keep_receipt=True)
        return
    with scratch() as sent:
        try:
            await asyncio.to_thread(folder.copy_arrival, arrival.id, arrival.digest, sent)
        except FileLost as error:
            await discard(store, folder, arrival, keep_receipt=True)
            raise Refused(str(error)) from None
        await finish(store, folder, arrival, sent)
    log.info("an upload was finished", arrival=arrival.id)


async def _keep(
    store: Store, folder: UploadFolder, arrival: Arrival, packed: Packed, file: IO[bytes]
) -> Finished:
    # Much may have changed since it came.
    name = await store.bots.name(arrival.bot) if arrival.bot else arrival.name
    bot, token = await admit(store, arrival.caller, name), ""
    known = await store.uploads.get(bot.id, packed.hash) if bot.id else None
    received = arrival.handed_in or arrival.received
    if not (known and received in known.times):
        await check_trials(store, bot)
    if not known:
        await check_room(store, bot, packed.size)
    await asyncio.to_thread(folder.put, packed.hash, file)
    if not bot.id:
        with suppress(AlreadyExists):
            token = (await bots.register(store, name, owner=bot.owner)).token
        bot = await admit(store, arrival.caller, name)
    if not (upload := await store.uploads.add(bot.id, packed, received, arrival.sender)):
        raise Refused(f"{quoted(bot.name)} has just been retired")
    if arrival.handed_in:
        await store.assignments.look_again(bot.course or DEFAULT_COURSE, _REST_OF_BATCH_SECONDS)
    return Finished(bot, upload, token)


async def admit(store: Store, caller: Caller, name: str) -> Bot:
    """The bot; or, with no id, the one that would be registered."""
    if not (bot := await (store.bots.find(name) if name else managed_bot(store, caller))):
        owner = await bots.check_may_register(store, caller)
        return Bot("", check_name(name), owner=owner)
    require_manager(caller, bot)
    await require_may_change(store, caller, bot)
    return bot


async def check_trials(store: Store, bot: Bot) -> None:
    if bot.id and await store.trials.count_of(bot.id) >= (most := limits().trials):
        raise OverLimit(
            f"{quoted(bot.name)} has {most:,} uploads whose trials have not ended, which is "
            "the limit (ARENA_MAX_TRIALS): wait for one of them"
        )


async def check_room(store: Store, bot: Bot, size: int) -> None:
    """Each upload counts in whole MiB, so that the quota bounds their number too."""
    if bot.owner:
        sharers = [each.id for each in await store.bots.of_owner(bot.owner)]
    else:
        sharers = [bot.id] if bot.id else []
    versions = await store.uploads.versions_of_many(sharers)
    used = sum(math.ceil(each.size / MIB) for own in versions.values() for each in own)
    if used * MIB + size > (most := limits().stored_bytes):
        raise OverLimit(
            f"there is no room for this: the {'owner' if bot.owner else 'bot'}'s uploads take "
            f"{used:,} MiB of {most / MIB:,g}. Ask the organiser to raise "
            "ARENA_MAX_STORED_BYTES"
        )
