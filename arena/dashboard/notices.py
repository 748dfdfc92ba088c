"""What the next page says of a form that has been carried out. Only its sender can read it."""

import secrets

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.dashboard import rendering
from arena.dashboard.visits import caller_of, credential_of, site_of
from arena.errors import NotFound
from arena.store import Store


class Notice(msgspec.Struct, frozen=True):
    text: str
    lines: list[str] = []
    secret: str = ""
    """To be copied, such as a command with a token."""
    file_name: str = ""
    file: bytes = b""
    """To be downloaded."""


async def keep_notice(store: Store, credential: str, notice: Notice, sender: str) -> str:
    """Returns its id, which a page is given as `done`."""
    id = secrets.token_urlsafe(12)
    await store.sessions.seal(f"notice {credential} {id}", msgspec.json.encode(notice), sender)
    return id


async def notice_of(request: Request) -> Notice | None:
    if not (id := request.query_params.get("done")):
        return None
    kept = await site_of(request).store.sessions.unseal(f"notice {credential_of(request)} {id}")
    return msgspec.json.decode(kept, type=Notice) if kept else None


async def _file(request: Request) -> Response:
    if not (await caller_of(request) and (notice := await notice_of(request)) and notice.file_name):
        raise NotFound
    return rendering.download(notice.file, notice.file_name)


ROUTES = [Route("/download", _file)]
