"""Ending the open calls of a token that has been revoked, at this referee or any other."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from arena.errors import Unauthenticated, Unavailable
from arena.store import Store

_POLL_SECONDS = 0.5


class Revocations:
    """While nothing is revoked, it reads one key at each poll, however many calls are open."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._open: dict[str, set[asyncio.Timeout]] = {}
        self._new: set[str] = set()
        """Each is checked once more, since a poll may have fallen just after its lookup."""
        self._last_revocation = ""

    @asynccontextmanager
    async def watching(self, token: str) -> AsyncIterator[None]:
        """Cancel the block, and raise `Unauthenticated`, if the token is revoked."""
        try:
            async with asyncio.timeout(None) as scope:
                self._open.setdefault(token, set()).add(scope)
                self._new.add(token)
                try:
                    yield
                finally:
                    self._open[token].remove(scope)
                    if not self._open[token]:
                        del self._open[token]
                        self._new.discard(token)
        except TimeoutError:
            if not scope.expired():
                raise
            raise Unauthenticated("that token has been revoked") from None

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            with suppress(Unavailable):
                await self.poll()

    async def poll(self) -> None:
        if not self._open:
            return
        last = await self._store.tokens.last_revocation()
        doubtful = list(self._new if last == self._last_revocation else self._open)
        self._new.clear()
        self._last_revocation = "unread"  # If the store fails now, the next poll checks them all.
        for token in await self._store.tokens.refused(doubtful):
            for scope in self._open.get(token, ()):
                if not scope.expired():
                    scope.reschedule(0)
        self._last_revocation = last
