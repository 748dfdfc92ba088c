"""The log of the organiser's actions."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from google.protobuf.message import Message

from arena.errors import ArenaError, InvalidInput, Unavailable, quoted
from arena.service.access import TOKEN_PREFIX
from arena.store import Action, Store
from arena.v1 import owners_pb2

_PAGE, _LARGEST_PAGE = 100, 1000
_SUMMARY_LENGTH, _PART_LENGTH, _MOST_LISTED = 400, 150, 10
_TOKEN = re.compile(TOKEN_PREFIX + r"[\w-]{30,}")


@asynccontextmanager
async def logged(store: Store, call: str, request: Message | None = None) -> AsyncIterator[None]:
    """The entry is written first, so that no change is ever made without one."""
    summary = "" if request is None else summarise(request, _SUMMARY_LENGTH)
    action, outcome = await store.actions.begin(call, summary), ""
    try:
        yield
        outcome = "done"
    except Exception as error:
        refused = isinstance(error, ArenaError) and not isinstance(error, Unavailable)
        outcome = "refused" if refused else "failed"
        raise
    finally:
        if outcome:
            with suppress(Unavailable):
                await store.actions.end(action, outcome)


async def list_some(store: Store, size: int, page: str) -> owners_pb2.ListActionsResponse:
    if page and not re.fullmatch(r"[0-9]{1,15}", page):
        raise InvalidInput(f"{quoted(page)} is not a page token")
    size = min(size or _PAGE, _LARGEST_PAGE)
    found = await store.actions.before(int(page) if page else None, size + 1)
    return owners_pb2.ListActionsResponse(
        actions=map(_report, found[:size]),
        next_page_token=str(found[size - 1].number) if len(found) > size else "",
    )


def summarise(message: Message, most: int) -> str:
    """One short line, without bytes or any field that is marked `debug_redact`."""
    parts = []
    for field, value in message.ListFields():
        if field.GetOptions().debug_redact or field.type == field.TYPE_BYTES:
            continue
        if field.message_type and field.message_type.GetOptions().map_entry:
            shown = "{…}"
        elif field.is_repeated:
            listed = [_shown(field, each) for each in value[:_MOST_LISTED]]
            more = [f"… {len(value):,} in all"] if len(value) > _MOST_LISTED else []
            shown = f"[{', '.join(listed + more)}]"
        else:
            shown = _shown(field, value)
        parts.append(f"{field.name}={shown}")
    line = " ".join(parts)
    return line if len(line) <= most else line[:most] + "…"


def _shown(field: Any, value: Any) -> str:
    if isinstance(value, Message):
        return f"{{{summarise(value, _PART_LENGTH)}}}"
    if isinstance(value, str):
        return quoted(_TOKEN.sub("(a token)", value))  # One may be pasted in place of a name.
    if field.enum_type and (named := field.enum_type.values_by_number.get(value)):
        return str(named.name)
    return str(value).lower()


def _report(action: Action) -> owners_pb2.Action:
    outcome = action.outcome.upper() or "UNSPECIFIED"
    return owners_pb2.Action(
        number=action.number,
        time=action.time,
        call=action.call,
        summary=action.summary,
        outcome=owners_pb2.ActionOutcome.Value(f"ACTION_OUTCOME_{outcome}"),
    )
