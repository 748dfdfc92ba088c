"""The one way to write a page: a function from a visit to data, and a template.

    @page("/bots/{bot:name}", "bot.html", current=True)
    async def bot(visit: Visit) -> Data: ...

The data are also served as JSON under `/api`, so they hold nothing that the page may not show.
With `current`, they are streamed under `/events`, and so is the template's block of that name.
That block has no forms, and all who may see the same share it, unless the page is `personal`. A
personal page is for somebody who has signed in, and may depend on who they are. If it is costly to
read, give it a cheap `stamp`: its stream then reads it when that changes, and otherwise seldom.

The template extends `board.html`, and imports its macros inside that block. It writes a name in a
link as `{{ name | segment }}`, and in text inside `<bdi>`. The content security policy allows no
inline script or style, and so no `style` attribute.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from arena.dashboard import rendering
from arena.dashboard.notices import notice_of
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit, renewed, site_of, visit_of
from arena.errors import ArenaError, Unavailable
from arena.service.access import require_token

API, EVENTS = "/api", "/events"

Reader = Callable[[Visit], Awaitable[Data]]
Stamp = Callable[[Visit], Awaitable[object]]

_QUIET_ROUNDS = 10
"""After so many with nothing to say, a stream says something, or a proxy would cut it."""


@dataclass(frozen=True)
class Page:
    path: str
    template: str
    current: bool
    personal: bool
    read: Reader
    stamp: Stamp | None = None

    def routes(self) -> list[Route]:
        streams = [Route(EVENTS + self.path, self._events)] if self.current else []
        return [Route(self.path, self.show), Route(API + self.path, self._json), *streams]

    async def show(self, request: Request, status: int = 200) -> Response:
        data = await self._read(await visit_of(request))
        await site_of(request).read_details()
        request.state.notice = await notice_of(request) if request.state.caller else None
        return rendering.html(request, self.template, data, status, current=self.current)

    async def _read(self, visit: Visit) -> Data:
        if self.personal:
            require_token(visit.caller)
        return await self.read(visit)

    async def _json(self, request: Request) -> Response:
        return rendering.json_response(await self._read(await visit_of(request)))

    async def _events(self, request: Request) -> Response:
        visit = await visit_of(request, shared=True)
        first = await self._event(request, visit)  # So that a refusal has its status.
        return StreamingResponse(
            self._stream(request, visit, first),
            media_type="text/event-stream",
            headers={"X-Accel-Buffering": "no"},
        )

    async def _stream(self, request: Request, visit: Visit, last: bytes) -> AsyncIterator[bytes]:
        yield last
        quiet, stamp = 0, None
        while request.method == "GET" and await site_of(request).pace.next_round():
            try:
                now = await renewed(visit, request)
                before, stamp = stamp, await self.stamp(now) if self.stamp else None
                unchanged = stamp is not None and stamp == before
                due = quiet + 1 == _QUIET_ROUNDS
                event = last if unchanged and not due else await self._event(request, now)
            except Unavailable:
                event, stamp = b"event: stale\ndata: {}\n\n", None
            except ArenaError:
                yield b"event: closed\ndata: {}\n\n"
                return
            quiet = (quiet + 1) % _QUIET_ROUNDS if event == last else 0
            if not quiet:
                yield b":\n\n" if event == last else event
            last = event

    async def _event(self, request: Request, visit: Visit) -> bytes:
        address = request.scope["raw_path"], request.scope["query_string"]
        key = address, visit.scope.key, visit.caller if self.personal else None
        return await site_of(request).reads.get(key, partial(self._new_event, visit))

    async def _new_event(self, visit: Visit) -> bytes:
        visit = visit if self.personal else replace(visit, caller=None)
        data = await self._read(visit)
        body = rendering.current_block(self.template, data) if "html" in visit.query else data
        return b"data: %s\n\n" % rendering.json(body)


def page(
    path: str,
    template: str,
    *,
    current: bool = False,
    personal: bool = False,
    stamp: Stamp | None = None,
) -> Callable[[Reader], Page]:
    return partial(Page, path, template, current, personal, stamp=stamp)
