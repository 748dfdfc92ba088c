"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import urlencode

from msgspec import Struct

from arena.dashboard.visits import Visit
from arena.errors import NotFound

T = TypeVar("T")


class Pager(Struct, frozen=True):
    """Which part of a list is shown. Its links are query strings, or empty where there is none."""

    first: int
    last: int
    """Both count from 1."""
    total: int
    previous: str
    next: str

    def of(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.first - 1 : self.last]


def pager(visit: Visit, total: int, size: int, parameter: str = "page") -> Pager:
    """A page past the end is the last."""
    pages = max(-(-total // size), 1)
    page = min(number(visit, parameter), pages)
    return Pager(
        (page - 1) * size + 1,
        min(page * size, total),
        total,
        link(visit, parameter, page - 1) if page > 1 else "",
        link(visit, parameter, page + 1) if page < pages else "",
    )


def number(visit: Visit, parameter: str, default: int = 1) -> int:
    if not (text := visit.query.get(parameter, "")):
        return default
    if not (text.isascii() and text.isdecimal() and len(text) < 10 and int(text)):
        raise NotFound
    return int(text)


def link(visit: Visit, parameter: str, value: int) -> str:
    kept = {name: text for name, text in visit.query.items() if name not in ("html", "done")}
    return f"?{urlencode({**kept, parameter: value})}"
