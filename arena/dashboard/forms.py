"""The one way to change something: a function from what was sent to what was done.

    @form("/my/bots/{bot:name}/roll-back", my_bot, call="RollBack", by=require_token)
    async def roll_back(sent: Sent) -> Done: ...

It calls the service function that the gRPC `call` does. Here a form is refused if it comes from
another site, from somebody whom `by` refuses, or past a limit; it is carried out only once; and
what staff do is logged. If it raises an `ArenaError`, its page is shown again, with the reason and
with what was typed. Templates write a form with the macros of `forms.html`.
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import msgspec
from starlette.datastructures import URL, FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route, compile_path
from starlette.types import Message

from arena.dashboard import rendering
from arena.dashboard.filters import segment
from arena.dashboard.notices import Notice, keep_notice
from arena.dashboard.pages import Page
from arena.dashboard.visits import (
    COOKIE,
    Visit,
    caller_of,
    credential_of,
    is_own_form,
    site_of,
    visit_of,
)
from arena.errors import ArenaError, Forbidden, OverLimit, Refused, Unavailable, about
from arena.files.settings_file import as_number
from arena.files.uploads.archive import digest_of
from arena.limits import limits
from arena.service.access import ORGANISER, require_token
from arena.service.people import actions
from arena.store import Caller, Store
from arena.store.sessions import SESSION_SECONDS
from arena.store.tokens import holder_of
from arena.store.upload_folder import UploadFolder
from arena.wire.arguments import count

_SECRET_FIELDS = ("once", "token", "confirm")
"""They are never logged, and never shown again. Nor is a `code` logged."""
_WAIT_SECONDS, _POLL_SECONDS = 60, 0.1


@dataclass(frozen=True)
class Sent:
    request: Request
    visit: Visit
    fields: FormData

    @property
    def caller(self) -> Caller:
        return require_token(self.visit.caller)

    @property
    def path(self) -> Mapping[str, Any]:
        return self.visit.path

    @property
    def store(self) -> Store:
        """As the caller may see it."""
        return self.visit.store

    @property
    def staff_store(self) -> Store:
        """What the caller runs. Anybody who is not staff is refused."""
        return self.visit.staff_store

    @property
    def whole_store(self) -> Store:
        return site_of(self.request).store

    @property
    def folder(self) -> UploadFolder:
        return site_of(self.request).folder

    @property
    def credential(self) -> str:
        """The session or token, which stands wherever the service asks for the caller's token."""
        return credential_of(self.request)

    @property
    def host(self) -> str:
        return host_of(self.request)

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value.strip() if isinstance(value, str) else ""

    def ticked(self, name: str) -> bool:
        return bool(self.text(name))

    def number(self, name: str, least: int = 0) -> int:
        with about(name):
            return count(as_number(self.text(name), least), "it")

    def files(self, name: str) -> list[tuple[str, UploadFile]]:
        """With their names. A browser sends a field with none chosen as a file with no name."""
        files = (each for each in self.fields.getlist(name) if isinstance(each, UploadFile))
        return [(file.filename, file) for file in files if file.filename]


class Done(NamedTuple):
    notice: Notice | str = ""
    to: str = ""
    """Where the browser goes next, if not back to the form's page."""
    session: str | None = None
    """One that the browser is to have from now on. An empty one signs it out."""


class _Reply(msgspec.Struct):
    location: str
    session: str | None


Act = Callable[[Sent], Awaitable[Done]]


@dataclass(frozen=True)
class Form:
    path: str
    page: Page
    """It takes its parameters from the form's own path and query."""
    act: Act
    by: Callable[[Caller | None], object]
    call: str = ""
    """The gRPC call that does the same. What staff do with the form is logged under that name."""
    file_bytes: Callable[[], int] = lambda: 0

    def routes(self) -> list[Route]:
        # A refused form leaves its own address in the browser's bar.
        back = [Route(self.path, self._back)] if self.path.startswith(f"{self.page.path}/") else []
        return [Route(self.path, self.post, methods=["POST"]), *back]

    async def post(self, request: Request) -> Response:
        if _from_elsewhere(request):
            raise Forbidden("that form was sent from another site")
        caller = await caller_of(request)
        if caller != ORGANISER:
            site_of(request).calls.count_call(_sender_of(request))
        self.by(caller)
        await site_of(request).store.check_format()
        fields = FormData()
        try:
            fields = await self.read(request, caller)
            visit = await visit_of(request)
            self.by(visit.caller)  # Their session may have ended while the form was coming.
            reply = await self._once(Sent(request, visit, fields))
        except ArenaError as refusal:
            return await self._refused(request, fields, refusal)
        finally:
            await fields.close()
        response = RedirectResponse(reply.location, 303)
        if reply.session is not None:
            keep_session(request, response, reply.session)
        return response

    async def read(self, request: Request, caller: Caller | None) -> FormData:
        most = limits().frame_bytes if caller and caller.is_staff else limits().request_bytes
        left = most = most + self.file_bytes()

        async def receive() -> Message:
            nonlocal left
            message = await request.receive()
            if (left := left - len(message.get("body", b""))) < 0:
                raise OverLimit(f"this form holds at most {most:,} bytes")
            return message

        try:
            return await Request(request.scope, receive).form()
        except ClientDisconnect:
            raise HTTPException(400, "that form was cut short") from None

    async def _once(self, sent: Sent) -> _Reply:
        """A form that comes again gets the reply that it got the first time."""
        once, sessions = sent.text("once"), sent.whole_store.sessions
        if self.by is not anyone and not is_own_form(sent.request, once):
            raise Forbidden("this form is from before you last signed in: send it again")
        if not once:
            return await self._carry_out(sent)
        # With what was typed, since a page that the browser has gone back to may be used again.
        typed = [
            (k, v if isinstance(v, str) else (v.filename, await asyncio.to_thread(_digest, v)))
            for k, v in sent.fields.multi_items()
        ]
        secret = ascii((sent.credential, sent.request.url.path, typed))
        claimant = secrets.token_hex()
        for _ in range(round(_WAIT_SECONDS / _POLL_SECONDS)):
            if await sessions.claim(secret, claimant):
                break
            if earlier := await sessions.unseal(secret):
                return msgspec.json.decode(earlier, type=_Reply)
            await asyncio.sleep(_POLL_SECONDS)
        else:
            raise Refused("that form has been sent already: see whether it has taken effect")
        try:
            reply = await self._carry_out(sent)
        except Exception:
            with suppress(Unavailable):
                await sessions.release(secret)
            raise
        await sessions.seal(secret, msgspec.json.encode(reply), _sender_of(sent.request))
        return reply

    async def _carry_out(self, sent: Sent) -> _Reply:
        caller, store = sent.visit.caller, sent.whole_store
        asked = {**sent.path, **_typed(sent.fields), "code": ""}
        is_action = self.call and caller and caller.is_staff
        async with (
            actions.logged(store, self.call, asked, sent.caller) if is_action else nullcontext()
        ):
            done = await self.act(sent)
        location = URL(done.to or self._address(sent.request))
        if done.notice:
            notice = Notice(done.notice) if isinstance(done.notice, str) else done.notice
            reader = sent.credential if done.session is None else done.session
            id = await keep_notice(store, reader, notice, _sender_of(sent.request))
            location = location.include_query_params(done=id)
        return _Reply(str(location), done.session)

    async def _refused(self, request: Request, fields: FormData, refusal: ArenaError) -> Response:
        if isinstance(refusal, Unavailable) and refusal.__cause__:  # It may say where Redis is.
            refusal = Unavailable("the arena cannot use its store for now: try again")
        request.state.refused = rendering.Refusal(str(refusal), _typed(fields))
        return await self.page.show(request, rendering.status_of(refusal))

    async def _back(self, request: Request) -> Response:
        return RedirectResponse(self._address(request), 303)

    def _address(self, request: Request) -> str:
        names = {name: segment(str(value)) for name, value in request.path_params.items()}
        path = compile_path(self.page.path)[1].format(**names)
        return str(URL(path).replace(query=request.url.query))


def form(path: str, page: Page, **options: Any) -> Callable[[Act], Form]:
    return partial(Form, path, page, **options)


def anyone(_: Caller | None) -> None:
    """For a form's `by`."""


def keep_session(request: Request, response: Response, session: str) -> None:
    # A proxy may not say that it was reached by TLS.
    own = f"https://{request.headers.get('host')}"
    told = request.headers.get("origin"), site_of(request).details.address
    secure = request.url.scheme == "https" or own in told
    seconds = SESSION_SECONDS if session else 0
    response.set_cookie(COOKIE, session, seconds, secure=secure, httponly=True, samesite="lax")


def _typed(fields: FormData) -> dict[str, str]:
    return {k: v for k, v in fields.items() if isinstance(v, str) and k not in _SECRET_FIELDS}


def _digest(file: UploadFile) -> str:
    """A file that has been edited may well have kept its name and its size."""
    digest = digest_of(file.file)
    file.file.seek(0)
    return digest


def host_of(request: Request) -> str:
    return request.client.host if request.client else ""


def _sender_of(request: Request) -> str:
    """Whose limits a form counts against."""
    return holder_of(caller) if (caller := request.state.caller) else host_of(request)


def _from_elsewhere(request: Request) -> bool:
    # Browsers send the first only over TLS or to this machine. It needs no help from a proxy.
    if site := request.headers.get("sec-fetch-site"):
        return site != "same-origin"
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")
