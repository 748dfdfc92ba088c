"""A form that changes nothing, but shows what another would do.

What was typed, the files that were chosen and what came of them are kept for an hour, as a draft.
The page is given its id as `draft`, and so is the form that carries it out. A class list names
people, so all of it is sealed.
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable
from hashlib import sha256
from io import BytesIO
from typing import IO, Any, NamedTuple

import msgspec

from arena.dashboard import rendering
from arena.dashboard.forms import Done, Form, Sent
from arena.dashboard.manage.staff import on_a_page, staff_form
from arena.dashboard.pages import Page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.errors import ArenaError, InvalidInput, Refused, Unavailable, quoted
from arena.limits import limits


class KeptFile(msgspec.Struct):
    name: str
    digest: str
    """Empty if it is too large to keep, and must be chosen again."""


class Draft(msgspec.Struct):
    id: str = ""
    typed: dict[str, str] = {}
    files: dict[str, KeptFile] = {}
    """By field."""
    preview: dict[str, Any] = {}
    problem: str = ""
    """Why there is no preview. Unlike a refusal, it loses no file."""


class OpenFile(NamedTuple):
    name: str
    file: IO[bytes]


def preview_form(
    page: Page, files: Iterable[str] = (), **options: Any
) -> Callable[[Callable[[Sent, Draft], Awaitable[Data]]], Form]:
    """Each of the fields for `files` keeps the last draft's, until it is given another.

    A `notice` among the preview's data is shown as that of any form.
    """

    def decorate(preview: Callable[[Sent, Draft], Awaitable[Data]]) -> Form:
        @staff_form(page, "preview", **options)
        async def act(sent: Sent) -> Done:
            await page.read(sent.visit)  # Whoever may not see the page is refused.
            typed = {name: sent.text(name) for name in sent.fields if name != "once"}
            kept = (await draft_of(sent.visit, page)).files | await _keep(sent, files)
            draft = Draft(secrets.token_urlsafe(16), typed, kept)
            try:
                draft.preview = dict(await preview(sent, draft))
            except Unavailable:
                raise
            except ArenaError as problem:
                draft.problem = on_a_page(str(problem))
            notice, secret = draft.preview.pop("notice", ""), _secret(sent.visit, page, draft.id)
            await sent.store.sessions.seal(secret, rendering.json(draft))
            path = rendering.address_of(sent.request).partition("?")[0].removesuffix("/preview")
            return Done(notice, to=f"{path}?draft={draft.id}")

        return act

    return decorate


async def draft_of(visit: Visit, page: Page) -> Draft:
    if not (id := visit.query.get("draft")):
        return Draft()
    if kept := await visit.store.sessions.unseal(_secret(visit, page, id)):
        return msgspec.json.decode(kept, type=Draft)
    return Draft(problem="that preview is over an hour old: make another")


async def previewed(sent: Sent, page: Page) -> Draft:
    """For the form that carries it out."""
    if not (draft := await draft_of(sent.visit, page)).preview:
        raise Refused(draft.problem or "look at a preview first")
    return draft


async def file_of(sent: Sent, draft: Draft, field: str) -> OpenFile:
    """The one that has just been chosen, or else the one that was kept."""
    for name, chosen in sent.files(field):
        await chosen.seek(0)
        return OpenFile(name, chosen.file)
    if not (kept := draft.files.get(field)):
        raise InvalidInput("choose a file first")
    if (data := await sent.store.sessions.unseal(f"file {kept.digest}")) is None:
        raise InvalidInput(f"{quoted(kept.name)} has not been kept: choose it again")
    return OpenFile(kept.name, BytesIO(data))


async def _keep(sent: Sent, fields: Iterable[str]) -> dict[str, KeptFile]:
    kept, most = {}, limits().file_bytes
    for field in fields:
        for name, file in sent.files(field):
            kept[field] = KeptFile(name, "")
            if len(data := await file.read(most + 1)) <= most:
                kept[field].digest = (await asyncio.to_thread(sha256, data)).hexdigest()
                await sent.store.sessions.seal(f"file {kept[field].digest}", data)
    return kept


def _secret(visit: Visit, page: Page, id: str) -> str:
    return ascii(("draft", page.path, *visit.path.values(), id))
