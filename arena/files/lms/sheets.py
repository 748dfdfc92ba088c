"""The people in a CSV file or a workbook, among its titles, totals and repeated headers."""

import csv
import dataclasses
import io
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import NamedTuple

from arena.errors import InvalidInput, OverLimit, listed, quoted
from arena.files.lms import words
from arena.files.lms.headers import KEYS, NAMES, Columns, candidates, headed
from arena.files.lms.words import clean, plain
from arena.files.text import shown, text_of
from arena.files.workbook import UNCALCULATED, Line, read_workbook
from arena.limits import limits
from arena.names import fold

_DELIMITERS = "\t;,|"
"""Commas come late, since a list of one column may hold `Last, First` with no quotes."""
_TITLE_LINES = 50
_END = "\x00"
_RULE = re.compile(r"[-=_*`~+|\s]*")
_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|ERROR!)")
_NOT_A_PERSON = re.compile(
    r"# |(exported|generated|printed|end of|\d+ (students|people|rows))\b"
    r"|((grand |sub)?total|count)([\W\d]|students|people|rows)*$",
    re.IGNORECASE,
)
_ROLE = re.compile("student|learner|member|participant|player", re.IGNORECASE)
_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv|phd)\.?", re.IGNORECASE)


class PersonRow(NamedTuple):
    number: int
    place: str
    """What a message calls it."""
    cells: list[str]
    values: dict[str, str]
    """By field, for the fields that the table has. `name` is whole, and is always there."""


@dataclasses.dataclass
class PeopleTable:
    """A row of headers, and the rows under it."""

    sheet: str
    of_sheet: str
    """What follows a row's number in a message."""
    headers: list[str]
    columns: Columns = dataclasses.field(default_factory=dict)
    people: list[PersonRow] = dataclasses.field(default_factory=list)
    others: list[Line] = dataclasses.field(default_factory=list)
    """Titles, totals and test students."""


class Sheets(NamedTuple):
    tables: list[PeopleTable]
    delimiter: str
    """Empty for a workbook."""
    left_out: list[str]
    """The sheets that have no such table."""


class _Layout(NamedTuple):
    """How to know a row of headers."""

    needed: Set[str]
    by_hand: Mapping[str, str]

    def fields(self, cells: Sequence[str]) -> dict[str, list[list[int]]]:
        found = candidates(cells, self.by_hand)
        return found if found.keys() & self.needed else {}

    def first_header(self, lines: list[Line]) -> tuple[int, int]:
        """How many fields the best row of headers has, and which of the lines it is."""
        scores = [len(self.fields(cells)) for _, cells in lines[:_TITLE_LINES]] or [0]
        best = max(scores)
        # One header alone may be a word of a title, but two are not.
        return best, next(i for i, score in enumerate(scores) if score >= min(best, 2))


def read_sheets(
    data: bytes,
    file: str,
    needed: Set[str],
    sheets: Sequence[str] = (),
    by_hand: Mapping[str, str] | None = None,
) -> Sheets:
    """The tables that have one of the `needed` fields, in the `sheets` or else in all."""
    name, most, layout = shown(file), limits().roster_rows, _Layout(needed, by_hand or {})
    if len(data) > (size := limits().file_bytes):
        raise OverLimit(f"{name} is over the limit of {size:,} bytes (ARENA_MAX_FILE_BYTES)")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InvalidInput(f"{name} is an old xls file, or has a password: save it as xlsx or CSV")
    # Past this many lines, there are too many people however many of the lines are titles.
    most_lines = 2 * most + _TITLE_LINES
    if data.startswith(b"PK\x03\x04"):
        delimiter, everything = "", read_workbook(data, name, most_lines)
    else:
        delimiter = _delimiter(text := text_of(data, file), layout)
        everything = {"": _split(text, delimiter, most_lines)}
    found, chosen = Sheets([], delimiter, []), _chosen(everything, sheets, name)
    for title, lines in chosen.items():
        if layout.first_header(lines)[0]:
            of_sheet = f" of {quoted(title)}" if len(chosen) > 1 else ""
            for block in (blocks := _blocks(lines, layout)):
                table = PeopleTable(title, of_sheet, list(map(clean, block[0][1])))
                _read(table, block, layout, bool(delimiter), is_last=block is blocks[-1])
                found.tables.append(table)
        elif lines:
            found.left_out.append(title)
        if sum(len(each.people) for each in found.tables) > most or len(lines) == most_lines:
            raise OverLimit(f"{name} is over the limit of {most:,} rows (ARENA_MAX_ROSTER_ROWS)")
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


def _delimiter(text: str, layout: _Layout) -> str:
    """The one that the file names, or else the one that gives the best headers."""
    named = re.match(r'\s*"?sep=(.)', text, re.IGNORECASE)

    def score(delimiter: str) -> tuple[int, int]:
        lines = list(islice(_lines(text, delimiter), _TITLE_LINES))
        fields, first = layout.first_header(lines)
        # A header that is given by its start is also the start of a line that is not split.
        return fields, len(lines[first][1]) if layout.by_hand else 0

    return max(named[1] if named and named[1] != '"' else _DELIMITERS, key=score)


def _split(text: str, delimiter: str, most: int) -> list[Line]:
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


def _blocks(lines: list[Line], layout: _Layout) -> list[list[Line]]:
    """Each starts with a row of headers."""
    first, *rest = lines[layout.first_header(lines)[1] :]
    blocks, fields = [[first]], layout.fields(first[1])
    for line in rest:
        cells = line[1]
        # Beside somebody's name, `Student` or `Member` is their role, and no header.
        named = fields.get("name", [[]])[0]
        roles = {at for at, cell in enumerate(cells) if at not in named and _ROLE.fullmatch(cell)}
        again = layout.fields(["" if at in roles else cell for at, cell in enumerate(cells)])
        if cells == first[1] or (len(again) > 1 and not any("@" in cell for cell in cells)):
            blocks.append([line])
            fields = layout.fields(cells)
        else:
            blocks[-1].append(line)
    return blocks


def _read(
    table: PeopleTable, block: list[Line], layout: _Layout, may_spill: bool, *, is_last: bool
) -> None:
    (top, _), *lines = block
    headers, fields = table.headers, layout.fields(table.headers)
    for header in filter(None, layout.by_hand.values()):
        if not headed(headers, header):
            raise InvalidInput(
                f"row {top}{table.of_sheet} has no one header {quoted(header)}: it has "
                f"{listed(list(filter(None, headers)), 20)}"
            )
    remarks = {number for number, cells in lines if _is_remark(cells)}
    if lines and not is_last and len(fields) > 1 and _is_title(lines[-1][1]):
        remarks.add(lines[-1][0])
    table.columns = _columns(fields, headers, [row for at, row in lines if at not in remarks])
    for number, cells in lines:
        place = f"row {number}{table.of_sheet}"
        if number in remarks:
            table.others.append((number, cells))
        elif may_spill and "".join(cells[len(headers) :]).strip():
            raise InvalidInput(
                f"{place} has more cells than there are headers: put a cell that holds a comma or "
                "a semicolon in quotation marks"
            )
        elif _is_test_student(values := _values(cells, table, place)):
            table.others.append((number, cells))
        elif any(value for field, value in values.items() if field != "time"):
            table.people.append(PersonRow(number, place, cells, values))


def _is_title(cells: list[str]) -> bool:
    return "@" not in "".join(cells) and len(set(map(clean, cells)) - {""}) == 1


def _is_remark(cells: list[str]) -> bool:
    first, whole = next(filter(None, map(clean, cells)), ""), "".join(cells).lower()
    return "@" not in whole and bool(_NOT_A_PERSON.match(first) or "points possible" in whole)


def _is_test_student(values: dict[str, str]) -> bool:
    if plain(values["name"]) in words.TEST_STUDENT and not values.get("email"):
        return True
    return any(words.TEST_ACCOUNT.search(values.get(field, "")) for field in ("name", "login"))


def cell_at(cells: Sequence[str], column: int) -> str:
    return clean(cells[column]) if column < len(cells) else ""


def _columns(
    fields: dict[str, list[list[int]]], headers: list[str], rows: list[list[str]]
) -> Columns:
    """The best for each field. One that names people is passed over if it is empty."""

    def filled(column: int) -> Iterator[str]:
        cells = (cell_at(row, column) for row in rows)
        return (cell for cell in cells if not words.NOTHING.fullmatch(cell.removeprefix("#")))

    # In some languages, the header of Moodle's `Participant 11` is that of a student's id.
    firsts = {column: next(filled(column), "") for column in range(len(headers))}
    numbered = [
        [column]
        for column, cell in firsts.items()
        if (found := words.PARTICIPANT.fullmatch(cell)) and found[1]
        if not any([column] in fields.get(field, ()) for field in NAMES)
    ]
    columns = {"system_id": numbered[0]} if numbered else {}
    for field, choices in fields.items():
        choices = [each for each in choices if each not in numbered]
        if field in KEYS | NAMES:
            choices.sort(key=lambda each: not any(firsts[column] for column in each))
        if choices:
            columns[field] = choices[0]
    return columns


def _values(cells: list[str], table: PeopleTable, place: str) -> dict[str, str]:
    values = {}
    for field, where in table.columns.items():
        header = quoted(table.headers[where[0]])
        given = {cell_at(cells, column) for column in where} - {""}
        if len(given) > 1:
            raise InvalidInput(f"{place} differs in the columns headed {header}: rename one")
        value = given.pop() if given else ""
        if value == UNCALCULATED:
            raise InvalidInput(
                f"{place} has a formula with no value under {header}: open the file in a "
                "spreadsheet, and save it again"
            )
        if _ERROR.fullmatch(value):
            raise InvalidInput(f"{place} has the error {value} under {header}")
        values[field] = value if field in NAMES else _tidied(field, value)
    if re.fullmatch(r"\d[.,]\d+E\+\d+", number := values.get("student_id", ""), re.IGNORECASE):
        raise InvalidInput(
            f"{place} has the student id {number}, whose digits a spreadsheet has lost: format "
            "the column as text, and fill it in again"
        )
    name = _name(*(values.pop(field, "") for field in ("first", "last", "name")))
    return values | {"name": name}


def _tidied(field: str, value: str) -> str:
    if field in ("student_id", "login"):
        value = value.removeprefix("#")  # Brightspace marks them so, to keep their zeros.
    if field == "email":
        value = re.sub(r"(?i)^mailto:|^[^<]*<|>$", "", value)
    elif field == "system_id":
        value = found[1] if (found := words.PARTICIPANT.fullmatch(value)) else value
    return "" if words.NOTHING.fullmatch(value) else re.sub(r"^(\d+)[.,]00?$", r"\1", value)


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
