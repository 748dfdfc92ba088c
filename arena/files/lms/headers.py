"""What each column of a table holds, as its header tells."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.errors import InvalidInput, either, quoted
from arena.files.lms import words
from arena.files.lms.words import clean, plain
from arena.names import fold

Columns = dict[str, list[int]]
"""Where each field is: in several columns if they have one header."""

NAMES = {"name", "first", "last"}
KEYS = {"email", "student_id", "login"}

BY_HAND = {
    "name": "name",
    "first-name": "first",
    "last-name": "last",
    "email": "email",
    "student-id": "student_id",
    "login": "login",
    "section": "section",
    "team": "team",
    "bot": "bot",
    "role": "role",
    "time": "time",
}
_FIELDS = {plain(word): field for word, field in BY_HAND.items()} | {"id": "student_id"}
_MEANINGS = {
    header: (field, rank)
    for field, headers in words.HEADERS.items()
    for rank, header in enumerate(headers)
}
_LONGEST = 400
_CANVAS = re.compile(r"(?P<title>.+) \(\d+\)")
_BLACKBOARD = re.compile(
    r"(?P<title>.+?) ?\[[^][:]+: ?(?P<sum>[^][\d]*)(?P<points>\d[\d.,]*) ?(?P<shown>[^][]*)\]"
    r"(?: ?\|\d+)?"
)
_BRIGHTSPACE = re.compile(
    r"(?P<title>.+) Points Grade(?: <(?:.*?MaxPoints: ?(?P<points>\d[\d.,]*))?.*>)?", re.IGNORECASE
)
_MOODLE = re.compile(r"(?P<title>(?:[^:]+: ?)?(?P<activity>.+?)) ?\((?P<shown>[^()\d]+)\)")


class GradeHeader(NamedTuple):
    """A header without what a learning system adds to the title."""

    titles: tuple[str, ...]
    """Moodle's have a second, without the kind of activity."""
    points: str = ""
    shown: str = ""
    """As `plain` gives it: in points, as a percentage, as a letter and so on."""
    is_sum: bool = False


def grade_header(header: str) -> GradeHeader:
    header = unicodedata.normalize("NFKC", clean(header[:_LONGEST]))
    if found := _BLACKBOARD.fullmatch(header):
        shown = plain(found["shown"])
        return GradeHeader((found["title"],), found["points"], shown, bool(found["sum"]))
    if found := _BRIGHTSPACE.fullmatch(header):
        return GradeHeader((found["title"],), found["points"] or "")
    if found := _MOODLE.fullmatch(header):
        return GradeHeader((found["title"], found["activity"]), shown=plain(found["shown"]))
    return GradeHeader((found["title"] if (found := _CANVAS.fullmatch(header)) else header,))


def fields_by_hand(columns: Mapping[str, str]) -> dict[str, str]:
    """Headers by field, from headers by what a user calls the field."""
    for word in columns:
        if plain(word) not in _FIELDS:
            raise InvalidInput(f"a column cannot hold {quoted(word)}: say {either(BY_HAND)}")
    return {_FIELDS[plain(word)]: header for word, header in columns.items()}


def word_for(field: str) -> str:
    return next(word for word, each in BY_HAND.items() if each == field).replace("-", " ")


def candidates(headers: Sequence[str], by_hand: Mapping[str, str]) -> dict[str, list[list[int]]]:
    """For each field, the columns that may hold it, best first.

    `by_hand` gives a field's header, or its start. With an empty one, the field is not read.
    """
    chosen = {field: headed(headers, header) for field, header in by_hand.items()}
    taken = {column for columns in chosen.values() for column in columns}
    # A name that is given by hand is the whole name, whatever halves there are beside it.
    settled = chosen.keys() | (NAMES if chosen.get("name") else set())
    keys = list(map(header_key, headers))
    is_canvas = "sisloginid" in keys
    is_form = any(key in words.HEADERS["time"] for key in keys)
    ranked: dict[str, dict[int, list[int]]] = {}
    for column, key in enumerate(keys):
        field, rank = _MEANINGS.get(key) or _MEANINGS.get(key.removeprefix("student"), ("", 0))
        if key == "id" and is_canvas:
            field = "system_id"
        elif key == "id" and is_form and column == 0:
            continue  # Microsoft Forms numbers its responses.
        if not field or field in settled or column in taken:
            continue
        if (field in NAMES and not is_canvas) or not _is_grade(headers[column], is_canvas):
            ranked.setdefault(field, {}).setdefault(rank, []).append(column)
    found = {field: [ranks[rank] for rank in sorted(ranks)] for field, ranks in ranked.items()}
    return found | {field: [columns] for field, columns in chosen.items() if columns}


def headed(headers: Sequence[str], wanted: str) -> list[int]:
    """The columns with this header, or else the only one whose header starts so."""
    if not (wanted := fold(clean(wanted))):
        return []
    folded = [fold(clean(header[:_LONGEST])) for header in headers]
    started = [column for column, header in enumerate(folded) if header.startswith(wanted)]
    whole = [column for column in started if folded[column] == wanted]
    return whole or (started if len(started) == 1 else [])


def header_key(header: str) -> str:
    """As `plain` gives it, without a remark in brackets or the words of a question."""
    text = re.sub(r"\(.*?\)|\[.*?\]", "", clean(header[:_LONGEST]).lower()).replace("#", "no")
    return plain(words.ASKING.sub("", text) if words.QUESTION.search(text) else text)


def _is_grade(header: str, is_canvas: bool) -> bool:
    """An assignment may well be called `Bot`, `Lab` or `Team`."""
    if is_canvas:
        return bool(_CANVAS.fullmatch(clean(header)))
    grade = grade_header(header)
    in_numbers = grade.shown in (*words.IN_POINTS, *words.IN_PERCENT)
    return in_numbers or (bool(grade.points) and grade.shown != "text")
