"""Reading a class list, as spreadsheets and learning platforms save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from arena.errors import InvalidInput, OverLimit, quoted
from arena.files.text import read_bytes, shown, text_of
from arena.files.workbook import UNCALCULATED, Line, read_workbook
from arena.limits import limits
from arena.names import fold
from arena.v1.roster_pb2 import RosterRow

_DELIMITERS = "\t;,|"
"""Commas come late, since a list of one column may hold `Last, First` with no quotes."""
_TITLE_LINES = 50
_END = "\x00"
_RULE = re.compile(r"[-=_*`~+|\s]*")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"))
_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|ERROR!)")
_NOTHING = re.compile(r"[-–—?]*|n/a|none|null|tb[ad]|no (team|group)|unassigned", re.IGNORECASE)
_NOT_A_PERSON = re.compile(
    r"# |(points possible|exported|generated|printed|end of|\d+ (students|people|rows))\b"
    r"|((grand |sub)?total|count)([\W\d]|students|people|rows)*$|student, test$|test student$",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv|phd)\.?", re.IGNORECASE)
# What spreadsheets and learning platforms call each column.
# The best comes first: Canvas has both `ID`, which is its own, and `SIS User ID`.
_HEADERS = {
    "name": "full name, student name, name, student, display name, sortable name, participant, "
    "member, person, entrant, player, learner, names, students, last first, last name first name, "
    "nom, nombre, nome, naam",
    "first": "first name, given name, given names, forename, forenames, first, given, fname, "
    "vorname, prenom, voornaam",
    "last": "last name, surname, family name, last, family, lname, nachname, familienname, "
    "nom de famille, apellido, apellidos, cognome, achternaam",
    "email": "email, email address, mail, primary email, school email, university email, "
    "emails, mail address, email adresse, adresse email, courriel, correo, correo electronico",
    "student_id": "student id, student number, student no, student id number, sis user id, sis id, "
    "id number, org defined id, matriculation number, matrikelnummer, registration number, "
    "roll number, roll no, university id, sid, id, user id, uid, netid, username",
    "section": "section, sections, section name, section number, class, course section, "
    "lab section, tutorial, tutorial group, lab, cohort, period",
    "team": "team, team name, teams, team number, team no, team id, project team, project group, "
    "group, group name, groups, group number, gruppe, equipe, equipo",
    "bot": "bot, bot name, name of bot, agent, agent name",
}


def _plain(header: str) -> str:
    """Without case, accents, spaces, punctuation, or a remark in brackets."""
    text = unicodedata.normalize("NFKD", re.sub(r"\(.*?\)|\[.*?\]", "", header[:100]).casefold())
    return "".join(filter(str.isalnum, text.replace("#", "no")))


_MEANINGS = {
    _plain(header): (field, rank)
    for field, headers in _HEADERS.items()
    for rank, header in enumerate(headers.split(","))
}


def _columns_of(cells: Sequence[str]) -> dict[str, list[int]]:
    """Where each field is, if these are headers: in several columns if they have one header."""
    found: dict[str, dict[int, list[int]]] = {}
    for column, cell in enumerate(cells):
        header = _plain(cell)
        if meaning := _MEANINGS.get(header) or _MEANINGS.get(header.removeprefix("student")):
            field, rank = meaning
            found.setdefault(field, {}).setdefault(rank, []).append(column)
    columns = {field: ranks[min(ranks)] for field, ranks in found.items()}
    return columns if columns.keys() & {"name", "first", "last"} else {}


class ClassList(NamedTuple):
    rows: list[RosterRow]
    notes: list[str]
    """How it was read, for the organiser to check."""


def read_roster(path: Path, sheets: Sequence[str] = ()) -> ClassList:
    """Of a workbook, the `sheets` that are named, or else all that have a header of names."""
    name, most = shown(path), limits().roster_rows
    data, found = read_bytes(path), ClassList([], [])
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InvalidInput(f"{name} is an old xls file, or has a password: save it as xlsx or CSV")
    # Past this many lines, there are too many people however many of the lines are titles.
    most_lines = 2 * most + _TITLE_LINES
    if is_workbook := data.startswith(b"PK\x03\x04"):
        tables = _chosen(read_workbook(data, name, most_lines), sheets, name)
    else:
        tables = _chosen({"": _split(text_of(data, path), most_lines)}, sheets, name)
    lists = {title: lines for title, lines in tables.items() if _header(lines)[0]}
    if not lists:
        raise InvalidInput(
            f"{name} has no row of headers with `Name`, or with `First name` and `Last name`: "
            "put one above the people"
        )
    for title, lines in lists.items():
        sheet = f" of {quoted(title)}" if len(tables) > 1 else ""
        found.rows.extend(_people(lines, sheet, found.notes, may_spill=not is_workbook))
        if len(found.rows) > most or len(lines) == most_lines:
            raise OverLimit(f"{name} is over the limit of {most:,} rows (ARENA_MAX_ROSTER_ROWS)")
    for title in tables:
        if tables[title] and title not in lists:
            found.notes.append(f"The sheet {quoted(title)} has no header of names, so is left out.")
    if not found.rows:
        raise InvalidInput(f"{name} has headers, but nobody under them")
    return found


def _chosen(
    tables: dict[str, list[Line]], sheets: Sequence[str], name: str
) -> dict[str, list[Line]]:
    for sheet in sheets:
        if fold(sheet) not in map(fold, tables):
            titles = ", ".join(quoted(title) for title in tables if title) or "none"
            raise InvalidInput(f"{name} has no sheet {quoted(sheet)}: it has {titles}")
    wanted = set(map(fold, sheets or tables))
    return {title: lines for title, lines in tables.items() if fold(title) in wanted}


def _split(text: str, most: int) -> list[Line]:
    """At the delimiter that the file names, or else the one that gives the best headers."""
    named = re.match(r'\s*"?sep=(.)', text, re.IGNORECASE)
    delimiter = max(
        named[1] if named and named[1] != '"' else _DELIMITERS,
        key=lambda each: _header(list(islice(_lines(text, each), _TITLE_LINES)))[0],
    )
    lines = list(islice(_lines(text, delimiter), most))
    number, cells = lines[-1]
    if cells != [_END] and len(lines) < most:
        raise InvalidInput(f"row {number} opens a quotation mark that is never closed")
    return lines[:-1] if cells == [_END] else lines


def _lines(text: str, delimiter: str) -> Iterator[Line]:
    """The last is `_END`, unless an open quotation mark has swallowed it."""
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=delimiter, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if cells == [_END] or not _RULE.fullmatch("".join(cells)):
                yield number, cells
    except csv.Error:
        raise InvalidInput(
            f"row {number + 1} has a cell that is far too long: is a quotation mark never closed?"
        ) from None


def _header(lines: list[Line]) -> tuple[int, int]:
    """How many fields the best row of headers has, and which of the lines it is."""
    scores = [len(_columns_of(cells)) for _, cells in lines[:_TITLE_LINES]] or [0]
    best = max(scores)
    # One header alone may be a word of a title, but two are not.
    return best, next(i for i, score in enumerate(scores) if score >= min(best, 2))


def _people(
    lines: list[Line], sheet: str, notes: list[str], *, may_spill: bool
) -> Iterator[RosterRow]:
    lines = lines[_header(lines)[1] :]
    found = [_columns_of(cells) for _, cells in lines]
    heads = {i for i, each in enumerate(found) if len(each) > 1 or lines[i][1] == lines[0][1]}
    for index, (number, cells) in enumerate(lines):
        place = f"row {number}{sheet}"
        if index in heads:
            columns, headers = found[index], cells
            if (note := _reading(columns, headers, sheet)) not in notes:
                notes.append(note)
            continue
        filled = [cell for cell in map(_clean, cells) if cell]
        is_title = len(set(filled)) == 1 and index + 1 in heads and len(columns) > 1
        if "@" not in "".join(filled) and filled and (is_title or _NOT_A_PERSON.match(filled[0])):
            notes.append(f"Left out {place}, {quoted(filled[0])}, as not a person.")
        elif may_spill and "".join(cells[len(headers) :]).strip():
            raise InvalidInput(
                f"{place} has more cells than there are headers: put a cell that holds a comma or "
                "a semicolon in quotation marks"
            )
        elif any((values := _values(cells, columns, headers, place)).values()):
            yield _row(values, place)


def _reading(columns: dict[str, list[int]], headers: list[str], sheet: str) -> str:
    words = {"first": "first name", "last": "last name", "student_id": "student id"}
    read = ", ".join(
        f"{words.get(field, field)} from {quoted(_clean(headers[column]))}"
        for field, (column, *_) in columns.items()
    )
    used = {column for each in columns.values() for column in each}
    rest = [
        quoted(_clean(cell)) for i, cell in enumerate(headers) if i not in used and cell.strip()
    ]
    unused = f" Not read: {', '.join(rest[:8])}{', …' if rest[8:] else ''}." if rest else ""
    return f"Columns{sheet}: {read}.{unused}"


def _values(
    cells: list[str], columns: dict[str, list[int]], headers: list[str], place: str
) -> dict[str, str]:
    values = {}
    for field, where in columns.items():
        header = quoted(_clean(headers[where[0]]))
        given = {_clean(cells[column]) for column in where if column < len(cells)} - {""}
        if len(given) > 1:
            raise InvalidInput(f"{place} differs in the columns headed {header}: rename one")
        values[field] = value = given.pop() if given else ""
        if value == UNCALCULATED:
            raise InvalidInput(
                f"{place} has a formula with no value under {header}: open the file in a "
                "spreadsheet, and save it again"
            )
        if _ERROR.fullmatch(value):
            raise InvalidInput(f"{place} has the error {value} under {header}")
    return values


def _clean(cell: str) -> str:
    text = unicodedata.normalize("NFC", cell).translate(_INVISIBLE).replace("’", "'")
    text = " ".join(text.split())
    # The two ways in which a CSV file tells a spreadsheet to keep a number's leading zeros.
    kept = re.fullmatch(r"""="(.*)"|'(\d+)""", text)
    return kept[1] or kept[2] or "" if kept else text


def _row(values: dict[str, str], place: str) -> RosterRow:
    name = _name(*(values.pop(field, "") for field in ("first", "last", "name")))
    values = {field: "" if _NOTHING.fullmatch(value) else value for field, value in values.items()}
    for field in values.keys() & {"student_id", "section", "team"}:
        values[field] = re.sub(r"^(\d+)[.,]00?$", r"\1", values[field])
    if re.fullmatch(r"\d[.,]\d+E\+\d+", number := values.get("student_id", ""), re.IGNORECASE):
        raise InvalidInput(
            f"{place} has the student id {number}, whose digits a spreadsheet has lost: format "
            "the column as text, and fill it in again"
        )
    if "email" in values:
        values["email"] = re.sub(r"(?i)^mailto:|^[^<]*<|>$", "", values["email"])
    return RosterRow(place=place, name=name, **values)


def _name(first: str, last: str, whole: str) -> str:
    if first and last:
        return f"{first} {last}"
    # Beside `Surname` or `Vorname`, a plain `Name` may be the other half.
    half, whole = first or last, _given_name_first(whole)
    if half and whole and (half == whole or f" {half} " not in f" {whole} "):
        return f"{first or whole} {last or whole}"
    return whole or half


def _given_name_first(name: str) -> str:
    """`King, Jr., Martin` is `Martin King Jr.`"""
    parts = [part.strip() for part in name.split(",") if part.strip()]
    suffixes = [part for part in parts[1:] if _SUFFIX.fullmatch(part)]
    names = [part for part in parts if part not in suffixes]
    return " ".join([*reversed(names), *suffixes]) if len(names) <= 2 else name
