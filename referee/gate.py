"""The way in for every call: who is calling, whether too often, and refusals as status codes."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import grpc
import structlog

from arena.errors import ArenaError, OverLimit, Unauthenticated
from arena.limits import limits
from arena.service.access import ORGANISER, identify
from arena.store import Caller, Store
from arena.wire.statuses import status_of

log = structlog.get_logger()

Context = grpc.aio.ServicerContext[Any, Any]


class Quota:
    """Counts for each spender, which start again every second."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._second = 0
        self._spent: Counter[str] = Counter()

    def spend(self, spender: str, amount: int = 1) -> int:
        """Returns what has been spent in this second."""
        if (second := int(self._now())) != self._second:
            self._second = second
            self._spent.clear()
        self._spent[spender] += amount
        return self._spent[spender]


class Gate:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._calls = Quota()

    @asynccontextmanager
    async def admit(self, context: Context) -> AsyncIterator[Caller | None]:
        """Yields the caller, who is None with no token, and gives any error its status."""
        try:
            yield await self._caller(context)
        except ArenaError as error:
            await context.abort(status_of(error), str(error)[:500])
        except Exception:
            log.exception("a call failed")
            await context.abort(grpc.StatusCode.INTERNAL, "the referee failed: see its log")

    async def _caller(self, context: Context) -> Caller | None:
        header = next(
            (v for k, v in context.invocation_metadata() or () if k == "authorization"), ""
        )
        scheme, _, token = str(header).partition(" ")
        if header and scheme.lower() != "bearer":
            raise Unauthenticated("send the token as `authorization: Bearer TOKEN`")
        caller = await identify(self._store, token.strip())
        if caller != ORGANISER:
            host = context.peer().rpartition(":")[0]
            most = limits().calls_per_second
            if self._calls.spend(caller.bot if caller else host) > most:
                raise OverLimit(f"the limit is {most} calls a second")
        return caller
