"""The log of what the organiser and assistants do."""

import re
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any

from google.protobuf.message import Message
from msgspec.structs import replace

from arena.errors import ArenaError, InvalidInput, Unavailable, one_line, quoted
from arena.service.access import ORGANISER, TOKEN_PREFIX
from arena.service.people.aliases import words
from arena.store import Caller, Store
from arena.store.actions import Action
from arena.v1 import owners_pb2
from arena.wire.choices import choice_to_wire

_PAGE, _LARGEST_PAGE = 100, 1000
_SUMMARY_LENGTH, _PART_LENGTH, _MOST_LISTED = 400, 150, 10
_TOKEN = re.compile(TOKEN_PREFIX + r"[\w-]{30,}")
_QUOTED = re.compile(r"""(['"])(?:\\.|(?!\1).)*\1?""")
_ERASED = "(erased)"


@asynccontextmanager
async def logged(
    store: Store,
    call: str,
    request: Message | Mapping[str, Any] | None = None,
    by: Caller = ORGANISER,
) -> AsyncIterator[None]:
    """The entry is written first, so that no change is ever made without one."""
    summary = summarise(request or {}, _SUMMARY_LENGTH)
    action, outcome = await store.actions.begin(call, summary, await _name_of(store, by)), ""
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
                await store.actions.write(replace(action, outcome=outcome))


async def _name_of(store: Store, caller: Caller) -> str:
    if caller.role == "organiser":
        return ""
    course = await store.courses.get(caller.course)
    return f"{course.assistants.get(caller.assistant, 'an assistant')} ({course.name})"


async def list_some(store: Store, size: int, page: str) -> owners_pb2.ListActionsResponse:
    if page and not re.fullmatch(r"[0-9]{1,15}", page):
        raise InvalidInput(f"{quoted(page)} is not a page token")
    size = min(size or _PAGE, _LARGEST_PAGE)
    found = await store.actions.before(int(page) if page else None, size + 1)
    return owners_pb2.ListActionsResponse(
        actions=map(_report, found[:size]),
        next_page_token=str(found[size - 1].number) if len(found) > size else "",
    )


async def forget(store: Store, details: Iterable[str]) -> int:
    """Blank each text that mentions one of a person's details. Returns in how many entries."""
    wanted = [each for detail in details if (each := words(detail))]

    @cache  # A whole class has hundreds of details, and a log repeats itself.
    def blanked(text: str) -> str:
        said = words(text)
        return _ERASED if any(_mentions(said, "…" in text, each) for each in wanted) else text

    count, last = 0, None
    while page := await store.actions.before(last, _LARGEST_PAGE):
        last = page[-1].number
        for action in page:
            if (summary := _QUOTED.sub(lambda m: blanked(m[0]), action.summary)) != action.summary:
                await store.actions.write(replace(action, summary=summary))
                count += 1
    return count


def _mentions(said: list[str], cut_short: bool, detail: list[str]) -> bool:
    """In any order of its words, or by its start where the text was cut short."""
    whole = "".join(detail)
    if whole.isdecimal() and len(whole) < 4:
        return said == detail
    tails = ("".join(said[start:]) for start in range(len(said))) if cut_short else ()
    return set(detail) <= set(said) or any(len(t) > 2 and whole.startswith(t) for t in tails)


def summarise(request: Message | Mapping[str, Any], most: int) -> str:
    """One short line, of a call's request or a form's fields."""
    if isinstance(request, Message):
        parts = list(_fields(request))
    else:
        given = ((name, str(value)) for name, value in request.items() if value != "")
        parts = [f"{one_line(name, 40)}={_shown(None, value)}" for name, value in given]
    line = " ".join(parts)
    return line if len(line) <= most else line[:most] + "…"


def _fields(message: Message) -> Iterator[str]:
    """Without bytes, or any that is marked `debug_redact`."""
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
        yield f"{field.name}={shown}"


def _shown(field: Any, value: Any) -> str:
    if isinstance(value, Message):
        return f"{{{summarise(value, _PART_LENGTH)}}}"
    if isinstance(value, str):
        return quoted(_TOKEN.sub("(a token)", value))  # One may be pasted in place of a name.
    if field.enum_type and (named := field.enum_type.values_by_number.get(value)):
        return str(named.name)
    return str(value).lower()


def _report(action: Action) -> owners_pb2.Action:
    return owners_pb2.Action(
        number=action.number,
        time=action.time,
        call=action.call,
        summary=action.summary,
        by=action.by,
        outcome=choice_to_wire(owners_pb2.ActionOutcome, action.outcome or None),
    )
