"""The responses to a form, of which each person's latest counts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from arena.errors import InvalidInput, quoted
from arena.files.lms.matching import id_key
from arena.files.lms.sheets import PersonRow
from arena.names import fold

_TIME = re.compile(
    r"(\d{1,4})[-/.] ?(\d\d?)[-/.] ?(\d{1,4})(?:,?[ T](\d\d?)[:.](\d\d)(?:[:.](\d\d))?)?"
    r"(?:[.,]\d+)?(?: ?([ap])\.? ?m\b)?",
    re.IGNORECASE,
)


def superseded(rows: Sequence[PersonRow]) -> list[PersonRow]:
    """The responses of those who responded again later."""
    responses: dict[tuple[str, ...], list[int]] = {}
    for index, row in enumerate(rows):
        if who := _responder(row.values):
            responses.setdefault(who, []).append(index)
    orders, earlier = _orders(rows), list[int]()
    for indexes in responses.values():
        answers = {tuple((rows[index].values | {"time": ""}).values()) for index in indexes}
        latest = {max(reversed(indexes), key=order.__getitem__) for order in orders}
        latest = latest if len(answers) > 1 else {indexes[-1]}
        if len(latest) != 1:
            first, second = (rows[index] for index in indexes[:2])
            raise InvalidInput(
                f"{first.place} and {second.place} are both from {quoted(first.values['name'])}, "
                "and the times do not tell which is later: remove the one that does not count"
            )
        earlier += set(indexes) - latest
    return [rows[index] for index in sorted(earlier)]


def _responder(values: dict[str, str]) -> tuple[str, ...]:
    """An id that somebody typed may be a classmate's by a slip, so it needs the name too."""
    if address := values.get("email") or values.get("login"):
        return (fold(address),)
    return (id_key(number), fold(values["name"])) if (number := values.get("student_id")) else ()


def _orders(rows: Sequence[PersonRow]) -> list[list[datetime]]:
    """The rows' times, in each way that they can be read: `9/1/2026` has two.

    A form adds its rows in order, so a reading that keeps them in order is the right one.
    """
    # A row that was added by hand has no time, and comes after the one above it.
    texts = ["2000-01-01"]
    for row in rows:
        texts.append(row.values["time"] or texts[-1])
    orders = []
    for day_first in (False, True):
        with suppress(ValueError):
            orders.append([_time(text, day_first) for text in texts[1:]])
    return [order for order in orders if order == sorted(order)] or orders


def _time(text: str, day_first: bool) -> datetime:
    if not (found := _TIME.match(text)):
        raise ValueError(text)
    month, day, year, hour, minute, second = (int(each or 0) for each in found.groups()[:6])
    if len(found[1]) == 4:
        year, month, day = month, day, year
    elif day_first:
        month, day = day, month
    if half := found[7]:
        hour = hour % 12 + 12 * (half.lower() == "p")
    return datetime(2000 + year % 100, month, day, hour, minute, second)
