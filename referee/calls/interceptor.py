"""The way in for every call: who is calling, within what limits, and refusals as status codes."""

import asyncio
import inspect
import re
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, aclosing, nullcontext
from functools import partial
from typing import Any, cast

import grpc
import structlog
from google.protobuf.message import DecodeError, Message

from arena.errors import ArenaError, InvalidInput, OverLimit, Unauthenticated, Unavailable
from arena.limits import limits
from arena.service.access import ORGANISER, identify, require_staff
from arena.service.people import actions
from arena.service.rates import RateCounter
from arena.store import Caller, Store
from arena.store.tokens import holder_of
from arena.wire.statuses import status_of
from arena.wire.tls import HEALTH_CHECK
from referee.calls.context import (
    Context,
    caller,
    check_size,
    first_message,
    host_of,
    is_staff,
    token_of,
)
from referee.calls.revocations import Revocations

log = structlog.get_logger()

_PLAY = "/arena.v1.PlayService/Play"
_ANSWERED_HERE = re.compile(r"/grpc\..*|/arena\.v1\.(PlayService/Play|UploadService/SubmitBot)")
"""Any other call is relayed, so that a new one cannot hold up play however long it takes."""
_CHANGES = re.compile(r"/arena\.[\w.]+/(?!Get|List|Play$)(?P<call>\w+)")
"""So a new call is logged as an action of staff unless it is named as a read."""
_LOOKUPS_AT_ONCE = 4


class CallFailed(Exception):
    """A relayed call met a bug, which has been logged."""


class AuthInterceptor(grpc.aio.ServerInterceptor):
    """Serves every method as a stream, which on the wire is all that any method is.

    Left to itself, gRPC would wait for ever for a unary call's request before asking who sent it,
    and would log a traceback for each that it could not read.
    """

    def __init__(
        self,
        store: Store,
        signing_in: Callable[[], AbstractContextManager[None]],
        relay: Callable[[str, Any, Context], Awaitable[None]],
    ) -> None:
        """`signing_in` is entered while a stream of play waits for its token to be looked up.

        `relay` has a call answered in another process, and writes its replies as bytes.
        """
        self.revocations = Revocations(store)
        self._store = store
        self._signing_in = signing_in
        self._relay = relay
        self._calls = RateCounter()
        self._open: Counter[str] = Counter()
        # So that a flood of tokens leaves the store's other connections to the matches.
        self._lookups = asyncio.Semaphore(_LOOKUPS_AT_ONCE)

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        method, handler = handler_call_details.method, await continuation(handler_call_details)
        return handler and grpc.stream_stream_rpc_method_handler(
            partial(self._serve, method, handler),
            handler.request_deserializer,
            handler.response_serializer if _ANSWERED_HERE.fullmatch(method) else None,
        )

    async def _serve(
        self, method: str, handler: Any, requests: AsyncIterator[Message], context: Context
    ) -> None:
        try:
            caller.set(await self._admit(method, context))
            await self._call(method, handler, requests, context)
        except grpc.aio.AbortError:
            raise
        except Exception as error:
            # Unlike `abort`, this does not wait for a client that has stopped reading.
            code, details = status_for(method, error)
            context.set_code(code)
            context.set_details(details)

    async def _admit(self, method: str, context: Context) -> Caller | None:
        host = host_of(context)
        if method == HEALTH_CHECK:  # It must be answered when Redis is down, and in any flood.
            self._hold_open(f"health {host}", context)
            return None
        try:
            with self._signing_in() if method == _PLAY else nullcontext():
                known = await self._identify(context)
        except Unauthenticated:
            self._calls.count_call(host)
            raise
        if known != ORGANISER:
            # A ticket has a fence, and so limits of its own: its bot may be at many tables.
            spender = f"{holder_of(known)} {known.fence}" if known else host
            self._calls.count_call(spender)
            self._hold_open(spender, context)
        return known

    async def _identify(self, context: Context) -> Caller | None:
        if not (token := token_of(context)):
            return None
        async with self._lookups:
            return await identify(self._store, token)

    async def _call(
        self, method: str, handler: Any, requests: AsyncIterator[Message], context: Context
    ) -> None:
        action = _CHANGES.fullmatch(method) if is_staff() else None
        request: Any = requests
        first = None
        if action or not handler.request_streaming:
            async with self._while_valid(context):
                request = first = await first_message(context, "request")
            check_size(first, "request")
            if handler.request_streaming:
                request = context = cast(Context, _Rewound(context, first))
        async with (
            self._logged(action["call"], first) if action else nullcontext(),
            # A single reply is let through, since it may be that of the revocation itself.
            nullcontext() if handler.unary_unary else self._while_valid(context),
        ):
            if _ANSWERED_HERE.fullmatch(method):
                await reply(handler, request, context)
            else:
                await self._relay(method, request, context)

    def _logged(self, call: str, request: Message | None) -> AbstractAsyncContextManager[None]:
        return actions.logged(self._store, call, request, require_staff(caller.get()))

    def _while_valid(self, context: Context) -> AbstractAsyncContextManager[None]:
        known = caller.get()
        if known is None or known.role == "ticket":  # A ticket ends with its lease.
            return nullcontext()
        return self.revocations.watching(token_of(context))

    def _hold_open(self, spender: str, context: Context) -> None:
        """A call that we have ended is still open until its client has read to the end."""
        if self._open[spender] >= (most := limits().open_calls):
            raise OverLimit(f"the limit is {most:,} calls and streams open at once")
        self._open[spender] += 1

        def closed(_: object) -> None:
            self._open[spender] -= 1
            if not self._open[spender]:
                del self._open[spender]

        context.add_done_callback(closed)  # type: ignore[arg-type]


class _Rewound:
    """A call's context and its stream of requests, as they were before the first was read."""

    def __init__(self, context: Context, first: Message) -> None:
        self._context = context
        self._unread = [first]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    async def __aiter__(self) -> AsyncIterator[Message]:
        while isinstance(request := await self.read(), Message):
            yield request

    async def read(self) -> Any:
        return self._unread.pop() if self._unread else await self._context.read()


async def reply(handler: Any, request: Any, context: Context) -> None:
    """Call a handler of any of the four kinds, and write what it returns or yields."""
    serve = (
        handler.unary_unary or handler.unary_stream or handler.stream_unary or handler.stream_stream
    )
    answer = serve(request, context)
    if inspect.isasyncgen(answer):
        async with aclosing(answer):
            async for response in answer:
                await context.write(response)
    elif (response := await answer) is not None:
        await context.write(response)


def status_for(method: str, error: Exception) -> tuple[grpc.StatusCode, str]:
    """What the caller is told of an error. One that is our own bug is logged."""
    if isinstance(error, DecodeError):
        error = InvalidInput(f"that is not a message that {method} takes")
    elif isinstance(error, grpc.aio.BaseError | asyncio.InvalidStateError):
        error = Unavailable("the stream is broken")
    # The store's errors quote their cause, which may say where Redis is.
    elif isinstance(error, Unavailable) and error.__cause__ and caller.get(None) != ORGANISER:
        error = Unavailable("the referee cannot use its Redis for now: see its log")
    if isinstance(error, ArenaError):
        return status_of(error), str(error)[:500]
    if not isinstance(error, CallFailed):
        log.error("a call failed", method=method, exc_info=error)
    return grpc.StatusCode.INTERNAL, "the referee failed: see its log"
