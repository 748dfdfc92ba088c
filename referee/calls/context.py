"""What a handler knows of the call that it serves."""

import asyncio
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import grpc
from google.protobuf.message import Message

from arena.errors import InvalidInput, OverLimit, Unauthenticated, Unavailable
from arena.limits import limits
from arena.service.access import require_organiser, require_token
from arena.service.privacy import store_run_by, store_seen_by
from arena.service.tasks import RequestTask
from arena.store import Caller, Store
from arena.store.upload_folder import UploadFolder

Context = grpc.aio.ServicerContext[Any, Any]

caller: ContextVar[Caller | None] = ContextVar("caller")
"""Whose token came with the call that is being served; None if none did."""

FIRST_MESSAGE_SECONDS = 5


@dataclass
class Handlers:
    """Each handler checks its caller, and calls one function of the service."""

    whole_store: Store
    """With the private leagues in it, whoever is calling."""
    request_task: RequestTask
    folder: UploadFolder

    @property
    def caller(self) -> Caller:
        """A call that has no token is refused."""
        return require_token(caller.get())

    @property
    def caller_if_any(self) -> Caller | None:
        return caller.get()

    @property
    def store(self) -> Store:
        """As the caller may see it, so that a handler has no privacy of its own to remember."""
        return store_seen_by(self.whole_store, caller.get())

    @property
    def staff_store(self) -> Store:
        """What the caller runs: all of it, or an assistant's course. Anybody else is refused."""
        return store_run_by(self.whole_store, caller.get())

    @property
    def organiser_store(self) -> Store:
        """All of it. Anybody but the organiser is refused."""
        require_organiser(caller.get())
        return self.whole_store


def is_staff() -> bool:
    return bool((known := caller.get()) and known.is_staff)


def host_of(context: Context) -> str:
    return context.peer().rpartition(":")[0]


def token_of(context: Context) -> str:
    metadata = context.invocation_metadata() or ()
    if not (header := next((v for k, v in metadata if k == "authorization"), "")):
        return ""
    scheme, _, token = str(header).partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthenticated("send the token as `authorization: Bearer TOKEN`")
    return token.strip()


async def first_message(context: Context, what: str) -> Any:
    try:
        async with asyncio.timeout(FIRST_MESSAGE_SECONDS):
            message = await context.read()
    except TimeoutError:
        # It may be the referee that stood still, so the client is invited to try again.
        raise Unavailable(f"no {what} came within {FIRST_MESSAGE_SECONDS} s") from None
    if not isinstance(message, Message):
        raise InvalidInput(f"the call ended with no {what}")
    return message


def check_size(message: Message, what: str) -> None:
    """Names and lists are slow to look up, so only staff may send long ones."""
    most = limits().request_bytes
    if not is_staff() and (size := message.ByteSize()) > most:
        raise OverLimit(f"a {what} has at most {most:,} bytes, not {size:,}")
