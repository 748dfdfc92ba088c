"""Taking in an upload, from its first byte until it is safe, and answering its sender."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from typing import IO, TypeVar
from weakref import WeakValueDictionary

import structlog
from msgspec.structs import replace

from arena.errors import InvalidInput, NotFound, OverLimit, Refused, Unavailable, quoted
from arena.files.languages import offered_by, require_offered
from arena.files.uploads.archive import check_size
from arena.limits import limits
from arena.names import fold
from arena.service.access import ORGANISER, new_token, require_manager, require_staff
from arena.service.people.roster import matching
from arena.service.uploading import arrivals, runtime
from arena.service.uploading.arrivals import admit, check_room, check_trials
from arena.service.uploading.unpacking import scratch
from arena.service.uploading.uploads import in_full
from arena.store import Bot, Caller, Store
from arena.store.arrivals import Arrival, ArrivalReceipt
from arena.store.tokens import holder_of
from arena.store.upload_folder import UploadFolder
from arena.units import MIB
from arena.v1.uploads_pb2 import Submission, UploadHeader

log = structlog.get_logger()

T = TypeVar("T")

_RUNNER_START_SECONDS = 60
_REPACKS_AT_ONCE = 2
_POLL_SECONDS = 0.1
_REDIS_AWAY_SECONDS = 300
_ANSWER_SECONDS = 60
"""How long one call waits for an upload that came in an earlier one to be finished."""
_LONGEST_ID = 64


@dataclass
class Delivery:
    """Bytes that come ahead of their header, as those of a browser's form do."""

    id: str
    ended: float = 0.0
    """When the last of them came, by `time.monotonic`."""


class Intake:
    def __init__(self, store: Store, folder: UploadFolder) -> None:
        self._store = store
        self._folder = folder
        self._open: Counter[Caller] = Counter()
        self._repacks = asyncio.Semaphore(_REPACKS_AT_ONCE)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        """Uploads that share a quota are judged one at a time, in the order that they were kept."""
        self._finishing: set[asyncio.Task[arrivals.Finished]] = set()

    @asynccontextmanager
    async def delivery(self, caller: Caller) -> AsyncIterator[Delivery]:
        """Read its bytes in this block, and then `submit` them. No season begins without them."""
        delivery = Delivery(secrets.token_hex(16))
        with self._counted(caller):
            async with arrivals.expected(self._store, delivery.id):
                yield delivery
            delivery.ended = time.monotonic()
            await _once_redis_is_back(delivery.id, delivery.ended, self._store.now)

    async def submit(
        self,
        caller: Caller,
        token: str,
        header: UploadHeader,
        chunks: AsyncIterable[bytes],
        delivery: Delivery | None = None,
    ) -> Submission:
        """No chunk is asked for until all that can be checked without them has been.

        `token` is the caller's own.
        """
        store, id = self._store, delivery.id if delivery else _arrival_id(caller, header)
        if (receipt := await self._outcome(id)) and receipt.hash:
            return await self._answer_again(caller, token, receipt)
        with ExitStack() as held:
            held.enter_context(self._counted(caller))
            sent = held.enter_context(scratch())
            arrival = await self._admit(id, caller, header)
            async with nullcontext() if delivery else arrivals.expected(store, id):
                arrival = replace(arrival, digest=await _copy(chunks, sent))
            came = delivery.ended if delivery else time.monotonic()
            # From here on it does not matter whether the caller stays.
            task = asyncio.create_task(self._finish(arrival, came, sent, held.pop_all()))
        self._finishing.add(task)
        task.add_done_callback(self._forget)
        bot, upload, own_token = await asyncio.shield(task)
        if not own_token and (not arrival.bot or (receipt and receipt.new)):
            own_token = await self._another_token(bot, token)
        return Submission(version=await in_full(store, bot, upload), token=own_token)

    async def _outcome(self, id: str) -> ArrivalReceipt | None:
        """The receipt of an earlier attempt at the same submission, once that has ended."""
        deadline = time.monotonic() + _ANSWER_SECONDS
        while (receipt := await self._store.arrivals.receipt(id)) and receipt.pending:
            if time.monotonic() > deadline:
                raise Unavailable("the upload is kept with its time, but is not unpacked yet")
            await asyncio.sleep(2 * _POLL_SECONDS)
        return receipt

    async def _answer_again(
        self, caller: Caller, token: str, receipt: ArrivalReceipt
    ) -> Submission:
        require_manager(caller, bot := await self._store.bots.get(receipt.bot))
        if not (upload := await self._store.uploads.get(bot.id, receipt.hash)):
            raise NotFound("that upload has been erased")
        version = await in_full(self._store, bot, upload)
        own_token = await self._another_token(bot, token) if receipt.new else ""
        return Submission(version=version, token=own_token)

    async def _another_token(self, bot: Bot, by: str) -> str:
        """The token with which it was registered is not stored, and may never have arrived."""
        await self._store.tokens.grant(token := new_token(), Caller("bot", bot.id), by)
        return token

    async def _admit(self, id: str, caller: Caller, header: UploadHeader) -> Arrival:
        """Check all that needs no byte of the upload. The arrival has no digest yet."""
        bot = await admit(self._store, caller, header.bot)
        sender = await self._sender(caller, header, bot)
        await check_trials(self._store, bot)
        check_size(header.size, limits())
        if (runners := await runtime.show(self._store, _RUNNER_START_SECONDS)).problem:
            raise Refused(runners.problem)
        require_offered(header.entry, offered := offered_by(runners.runtimes))
        await check_room(self._store, bot, 1)
        return Arrival(
            id=id,
            caller=caller,
            bot=bot.id,
            name=bot.name,
            owner=bot.owner,
            entry=header.entry,
            digest="",
            languages=dict(offered),
            processors=frozenset(each.processor for each in runners.runtimes),
            handed_in=header.handed_in,
            sender=sender,
        )

    async def _sender(self, caller: Caller, header: UploadHeader, bot: Bot) -> str:
        """Only staff may say that it was somebody else, or at another time."""
        if header.HasField("handed_in") or header.sent_by:
            require_staff(caller)
        if header.HasField("handed_in") and not 0 < header.handed_in <= await self._store.now():
            raise InvalidInput("the time at which it was handed in must be in the past")
        if not header.sent_by:
            return caller.person
        team = [each for each in await self._store.roster.all() if bot.owner in each.owners]
        if len(found := matching(team, header.sent_by)) != 1:
            raise InvalidInput(f"{quoted(header.sent_by)} is not one student of that bot's team")
        return found[0].id

    async def _finish(
        self, arrival: Arrival, came: float, sent: IO[bytes], held: ExitStack
    ) -> arrivals.Finished:
        sharers = arrival.owner or f"bot {fold(arrival.name)}"
        turn = self._turns.setdefault(sharers, asyncio.Lock())
        with held:
            arrival = await self._note(arrival, came)
            with arrivals.leased(self._store, arrival):
                await self._save(arrival, sent)
                async with turn, self._repacks:
                    return await arrivals.finish(self._store, self._folder, arrival, sent)

    async def _note(self, arrival: Arrival, came: float) -> Arrival:
        """If Redis is away, the time of receipt is worked back from its clock once it returns."""

        async def add() -> Arrival:
            # Its clock is read first, so that the time to reach it never makes an upload later.
            received = await self._store.now() - (time.monotonic() - came)
            return await self._store.arrivals.add(arrival, received)

        return await _once_redis_is_back(arrival.id, came, add)

    async def _save(self, arrival: Arrival, sent: IO[bytes]) -> None:
        loop = asyncio.get_running_loop()
        saving = loop.run_in_executor(None, self._folder.put_arrival, arrival.id, sent)
        try:
            await asyncio.shield(saving)
        except asyncio.CancelledError:  # A referee that is stopping still sees it written.
            with suppress(Unavailable):
                await saving
            raise
        except Unavailable:
            await self._store.arrivals.remove(arrival.id, keep_receipt=True)
            raise

    def _forget(self, task: asyncio.Task[arrivals.Finished]) -> None:
        self._finishing.remove(task)
        if not task.cancelled():
            task.exception()  # Otherwise asyncio logs a refusal whose caller has left.

    @contextmanager
    def _counted(self, caller: Caller) -> Iterator[None]:
        if caller != ORGANISER and self._open[caller] >= (most := limits().open_uploads):
            raise OverLimit(f"the limit is {most:,} uploads at once (ARENA_MAX_OPEN_UPLOADS)")
        self._open[caller] += 1
        try:
            yield
        finally:
            self._open -= Counter([caller])


async def chunks_of(file: IO[bytes]) -> AsyncIterator[bytes]:
    """For `submit`, of an upload that is here already."""
    file.seek(0)
    while chunk := await asyncio.to_thread(file.read, MIB):
        yield chunk


async def _once_redis_is_back(id: str, came: float, call: Callable[[], Awaitable[T]]) -> T:
    """An upload whose last byte `came` is not lost to an outage."""
    tries = count()
    while True:
        try:
            return await call()
        except Unavailable:
            if time.monotonic() - came > _REDIS_AWAY_SECONDS:
                raise
            if not next(tries):
                log.warning("an upload waits for Redis", arrival=id)
        await asyncio.sleep(_POLL_SECONDS)


async def _copy(chunks: AsyncIterable[bytes], to: IO[bytes]) -> str:
    """Returns their digest."""
    digest = sha256()
    async for chunk in chunks:
        digest.update(chunk)
        await asyncio.to_thread(to.write, chunk)
    return digest.hexdigest()


def _arrival_id(caller: Caller, header: UploadHeader) -> str:
    """The same only for the same header from the same sender."""
    if len(header.id) > _LONGEST_ID:
        raise InvalidInput(f"a submission's id has at most {_LONGEST_ID} characters")
    if not header.id:
        return secrets.token_hex(16)
    named = (holder_of(caller), header.id, header.bot, header.size, header.entry)
    return sha256(ascii(named).encode()).hexdigest()[:32]
