"""The connection to Redis, and the running of the scripts in lua/."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec
from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from arena.errors import ArenaError, InvalidInput, Unavailable
from arena.store.scripts import Script, script_named

Clock = Callable[[], float]
Argument = str | bytes | int | float
Command = Sequence[Argument]
Query = Sequence[Command]
"""Commands that read. Each after the first is run for each member of the reply before it, which
fills the next `%s` of its key. The reply is then a list of pairs of a member and its own reply."""

TIMEOUT_SECONDS = 3
_BATCH = 256
_MOST_ALONE = 8
_SCAN_PAGE = 5_000


def key(*parts: str) -> str:
    return ":".join(("arena", *parts))


def for_script(commands: Iterable[Command]) -> list[list[str]]:
    """Each word as text, since Lua would round a long number."""
    return [
        [word.decode() if isinstance(word, bytes) else str(word) for word in command]
        for command in commands
    ]


def _is_read_only(error: Exception) -> bool:
    # The second is how a blocked read is told.
    return isinstance(error, exceptions.ReadOnlyError) or "master -> replica" in str(error)


def _explained(error: Exception) -> ArenaError:
    if isinstance(error, exceptions.AuthenticationError):
        return InvalidInput(f"Redis refuses the password in ARENA_REDIS_URL: {error}")
    if isinstance(error, exceptions.OutOfMemoryError):
        return Unavailable("Redis is full: raise its maxmemory")
    if _is_read_only(error):
        return Unavailable("Redis is read-only")
    if isinstance(error, exceptions.ResponseError):
        return Unavailable(f"Redis refuses: {error}")
    return Unavailable(f"Redis does not answer: {error}")


def connect(url: str, timeout: float = TIMEOUT_SECONDS) -> Redis:
    try:
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=16,
            timeout=timeout,
            socket_timeout=timeout,
            socket_connect_timeout=timeout,
            retry=Retry(NoBackoff(), 1),
            decode_responses=True,
        )
    except ValueError as error:
        raise InvalidInput(f"ARENA_REDIS_URL cannot be read: {error}") from None
    if url.startswith("unix:") and "path" not in pool.connection_kwargs:
        raise InvalidInput("ARENA_REDIS_URL cannot be read: it names no socket")
    return Redis.from_pool(pool)


def _options(raw: bool) -> dict[str, Any]:
    return {"NEVER_DECODE": True} if raw else {}


class _Call(NamedTuple):
    command: Command
    options: dict[str, Any]
    script: Script | None
    reply: asyncio.Future[Any]


class Database:
    def __init__(self, redis: Redis, clock: Clock | None = None) -> None:
        """With no `clock`, the time is Redis's own, so that hosts need not agree on it."""
        self._redis = redis
        self._clock = clock
        self._calls: list[_Call] = []
        self._alone = 0
        """How many commands are out on connections of their own."""
        self._sender: asyncio.Task[None] | None = None

    async def call(self, *command: Argument, raw: bool = False) -> Any:
        """Run one command. With `raw`, a string comes back as bytes."""
        options = _options(raw)
        # Thousands at once would wait for connections, until that looked like an outage.
        if self._alone >= _MOST_ALONE and "BLOCK" not in command:
            return await self._attempt(partial(self._share, command, options))
        self._alone += 1
        try:
            return await self._attempt(partial(self._redis.execute_command, *command, **options))
        finally:
            self._alone -= 1

    async def together(self, commands: Sequence[Command]) -> list[Any]:
        """Run commands in one round trip, with nothing else between them."""

        def send() -> Awaitable[Any]:
            pipeline = self._redis.pipeline(transaction=True)
            for command in commands:
                pipeline.execute_command(*command)
            return pipeline.execute()

        return list(await self._attempt(send))

    async def run(self, script: str, *arguments: Argument, raw: bool = False) -> Any:
        """Run a script. All that are asked for at once share a round trip, and a write to disk."""
        loaded, now = script_named(script), "" if self._clock is None else self._clock()
        command = ("EVALSHA", loaded.sha, 0, *arguments, now)
        return await self._attempt(partial(self._share, command, _options(raw), loaded))

    async def query(self, queries: Iterable[Query]) -> list[Any]:
        """Their replies, at one moment. A full Redis still runs this, but refuses `together`."""
        return list(await self.run("read", msgspec.json.encode(list(map(for_script, queries)))))

    async def read(self, *commands: Command) -> list[Any]:
        """Like `query`, for plain commands."""
        return await self.query([command] for command in commands)

    async def fields(self, name: str, fields: Iterable[Argument]) -> list[Any]:
        """The values of these fields of a hash, with None for each that it lacks."""
        return list(await self.call("HMGET", name, *wanted)) if (wanted := list(fields)) else []

    async def scan(self, name: str, pattern: str = "*") -> dict[str, str]:
        """A hash, a page at a time, so that Redis keeps nobody else waiting."""
        cursor, fields = None, {}
        while cursor != 0:
            cursor, page = await self.call(
                "HSCAN", name, cursor or 0, "MATCH", pattern, "COUNT", _SCAN_PAGE
            )
            fields.update(page)
        return fields

    async def entries_after(self, stream: str, id: str, wait: float) -> dict[str, dict[str, str]]:
        """The fields of a stream's later entries, by id. It waits so many seconds for the first."""
        block = ("BLOCK", max(1, round(wait * 1000))) if wait else ()
        reply = await self.call("XREAD", *block, "STREAMS", stream, id)
        return {id: fields for _, entries in reply or () for id, fields in entries}

    async def now(self) -> float:
        return float(await self.run("now"))

    async def load(self, *scripts: str) -> None:
        for name in scripts:
            await self.call("SCRIPT", "LOAD", script_named(name).source)

    async def info(self) -> dict[str, Any]:
        """What INFO says, or for a user that may not ask, as much of it as HELLO does."""
        try:
            return dict(await self.call("INFO"))
        except Unavailable as error:
            if not isinstance(error.__cause__, exceptions.NoPermissionError):
                raise
        hello = await self.call("HELLO")
        return {
            "server_name": hello["server"],
            "redis_version": hello["version"],
            "cluster_enabled": hello["mode"] == "cluster",
            "role": hello["role"],
        }

    async def reconnect(self) -> None:
        """Drop each connection once it is idle: after a failover, the address leads elsewhere."""
        pool = self._redis.connection_pool
        await pool.update_active_connections_for_reconnect()  # type: ignore[no-untyped-call]
        with suppress(exceptions.RedisError, OSError):
            await pool.disconnect(inuse_connections=False)

    async def close(self) -> None:
        if self._sender:
            self._sender.cancel()
        await self._redis.aclose()

    def _share(
        self, command: Command, options: dict[str, Any], script: Script | None = None
    ) -> Awaitable[Any]:
        reply = asyncio.get_running_loop().create_future()
        self._calls.append(_Call(command, options, script, reply))
        if self._sender is None or self._sender.done():
            self._sender = asyncio.create_task(self._send_calls())
        return reply

    async def _attempt(self, send: Callable[[], Awaitable[Any]], *, again: bool = True) -> Any:
        task = asyncio.current_task()
        assert task
        cancellations = task.cancelling()
        try:
            reply = await send()
        except (exceptions.RedisError, OSError) as error:
            if _is_read_only(error):
                await self.reconnect()
            if again and isinstance(error, exceptions.ReadOnlyError):
                # A replica has written none of it, and the new primary may be there.
                return await self._attempt(send, again=False)
            raise _explained(error) from error
        # redis-py writes under `wait_for`, which in Python 3.11 may swallow a cancellation.
        if task.cancelling() > cancellations:
            raise asyncio.CancelledError
        return reply

    async def _send_calls(self) -> None:
        while self._calls:
            batch, self._calls = self._calls[:_BATCH], self._calls[_BATCH:]
            try:
                replies = await self._send_loading_scripts(batch)
            except Exception as error:
                # The rest would each wait out a timeout of their own, to learn the same.
                batch, self._calls = batch + self._calls, []
                replies = [error] * len(batch)
            for call, reply in zip(batch, replies, strict=True):
                if call.reply.cancelled():
                    continue
                if isinstance(reply, Exception):
                    call.reply.set_exception(reply)
                else:
                    call.reply.set_result(reply)

    async def _send_loading_scripts(self, batch: list[_Call]) -> list[Any]:
        replies = await self._send(batch)
        missed = [i for i, each in enumerate(replies) if isinstance(each, exceptions.NoScriptError)]
        if missed:
            for script in filter(None, dict.fromkeys(batch[i].script for i in missed)):
                await self._redis.script_load(script.source)
            # Not the others, whose second replies would say that there was nothing to do.
            for i, reply in zip(missed, await self._send([batch[i] for i in missed]), strict=True):
                replies[i] = reply
        return replies

    async def _send(self, batch: list[_Call]) -> list[Any]:
        # The usual case at a runner, where a pipeline would cost twice as much.
        if len(batch) == 1:
            try:
                return [await self._redis.execute_command(*batch[0].command, **batch[0].options)]  # type: ignore[no-untyped-call]
            except exceptions.ResponseError as refusal:
                return [refusal]
        pipeline = self._redis.pipeline(transaction=False)
        for call in batch:
            pipeline.execute_command(*call.command, **call.options)
        return await pipeline.execute(raise_on_error=False)
