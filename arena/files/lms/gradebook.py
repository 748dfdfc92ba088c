"""Filling one column of a gradebook that Canvas, Moodle, Blackboard or Brightspace exported."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from math import inf
from typing import Generic, NamedTuple

from arena.errors import InvalidInput, listed, quoted
from arena.files.lms import words
from arena.files.lms.csv_edits import edit_text
from arena.files.lms.headers import KEYS, NAMES, grade_header
from arena.files.lms.matching import Identity, Person, match
from arena.files.lms.sheets import PeopleTable, PersonRow, Sheets, cell_at, read_sheets
from arena.files.lms.words import clean, plain
from arena.files.text import naming, shown
from arena.files.workbook import edit_workbook, has_formulas
from arena.names import fold

_NO_GRADE = re.compile(r"-?|n/a|needs (grading|marking)|in progress", re.IGNORECASE)
_EXCUSED = re.compile(r"ex|excused|exempt", re.IGNORECASE)
_NUMBER = re.compile(r"(?P<whole>\d{1,3}(?:[., ]\d{3})+(?=[.,])|\d+)(?:[.,](?P<part>\d+))?")
_DECIMAL = re.compile(r"\d+([.,])(?:\d\d?|\d{4,})(?: ?%)?")
_PERCENT_SIGN = re.compile(r" ?%$")

_Changes = dict[tuple[str, int, int], Decimal | str]
"""By sheet, row and column."""


class Replaced(NamedTuple):
    who: Identity
    old: str
    new: str


class UnmatchedRow(NamedTuple):
    place: str
    """Such as `row 7`."""
    who: Identity
    why: str


@dataclass
class FilledGradebook(Generic[Person]):
    data: bytes
    """The whole file, to be saved under a name with the same suffix."""
    header: str = ""
    """That of the column, in full."""
    filled: int = 0
    """The rows that now have their person's mark, whether or not they had it before."""
    replaced: list[Replaced] = field(default_factory=list)
    """The other grades that were there."""
    excused: list[Identity] = field(default_factory=list)
    """Those whom the gradebook excuses, as it still does."""
    unmatched_rows: list[UnmatchedRow] = field(default_factory=list)
    """They are left as they were. Test students are too, and are not listed."""
    unmatched_people: list[Person] = field(default_factory=list)
    """Those who have no row that is surely theirs."""
    warnings: list[str] = field(default_factory=list)


def fill_gradebook(
    data: bytes,
    name: str,
    column: str,
    marks: Sequence[tuple[Person, float | None]],
    points: float | None = None,
    sheets: Sequence[str] = (),
) -> FilledGradebook[Person]:
    """Write each person's mark, a percentage, in their row. With None, the cell stays as it is.

    `data` is CSV, tab-separated text or xlsx, and `name` is what messages call it. All other bytes
    of a text file stay as they were. `column` is the assignment's title, or its whole header.

    100% is `points` if they are given, or else the points that the file states, or else 100, with
    a warning. A column of percentages gets percentages. Grades have at most two decimals.
    """
    _check(marks, points)
    found = _read(data, name, sheets)
    book, changes = FilledGradebook[Person](data), _Changes()
    with naming(name):
        columns = [_GradeColumn(table, column, found) for table in found.tables]
        rows = [(each, row) for each in columns for row in each.table.people]
        matches = match([_identity(row) for _, row in rows], [person for person, _ in marks])
        for (each, row), matched in zip(rows, matches, strict=True):
            who, old = _identity(row), cell_at(row.cells, each.index)
            if matched.person is None:
                why = matched.doubt or "not on the class list"
                book.unmatched_rows.append(UnmatchedRow(row.place, who, why))
            elif _EXCUSED.fullmatch(old):
                book.excused.append(who)
            elif (percent := marks[matched.person][1]) is not None:
                grade = _share(percent, each.out_of(row, points, book.warnings))
                book.filled += 1
                if not each.says(old, grade):
                    is_text = found.delimiter or each.percent_sign
                    place = each.table.sheet, row.number, each.index
                    changes[place] = each.written(grade) if is_text else grade
                    if not _NO_GRADE.fullmatch(old):
                        book.replaced.append(Replaced(who, old, each.written(grade)))
    _save(book, shown(name), found.delimiter, changes)
    taken = {each.person for each in matches}
    book.unmatched_people = [person for at, (person, _) in enumerate(marks) if at not in taken]
    book.header, book.warnings = columns[0].header, list(dict.fromkeys(book.warnings))
    return book


def read_identities(data: bytes, name: str) -> list[Identity]:
    """Everybody in a gradebook, a list of groups or a grading worksheet."""
    return [_identity(row) for table in _read(data, name, ()).tables for row in table.people]


def _check(marks: Sequence[tuple[Person, float | None]], points: float | None) -> None:
    if points is not None and not 0 < points < inf:
        raise InvalidInput(f"the points possible must be above 0, and {points} is not")
    for person, percent in marks:
        if percent is not None and not 0 <= percent <= 100:
            raise InvalidInput(f"the mark of {quoted(person.name)}, {percent}, is not 0 to 100")


def _read(data: bytes, name: str, sheets: Sequence[str]) -> Sheets:
    found = read_sheets(data, name, NAMES | KEYS, sheets, {"team": "", "section": "", "bot": ""})
    if not any(table.people for table in found.tables):
        raise InvalidInput(
            f"{shown(name)} has nobody under a header of names, addresses, ids or logins: give "
            "the gradebook as it was exported"
        )
    return found


def _identity(row: PersonRow) -> Identity:
    return Identity(*(row.values.get(each, "") for each in Identity._fields))


def _share(percent: float, points: Decimal) -> Decimal:
    return (Decimal(str(percent)) * points / 100).quantize(Decimal("0.01"), ROUND_HALF_UP)


def _save(book: FilledGradebook[Person], name: str, delimiter: str, changes: _Changes) -> None:
    if delimiter:
        texts = {number: (column, str(text)) for (_, number, column), text in changes.items()}
        book.data = edit_text(book.data, delimiter, texts)
    elif changes:
        if has_formulas(book.data, name):
            book.warnings.append(
                "The workbook has formulas: open it and save it before you upload it, so that they "
                "have values."
            )
        book.data = edit_workbook(book.data, name, changes)


class _GradeColumn:
    def __init__(self, table: PeopleTable, title: str, file: Sheets) -> None:
        self.table, self.index = table, _find(table, title)
        self.header = table.headers[self.index]
        grade, keys = grade_header(self.header), list(map(plain, table.headers))
        # Canvas has a row of the points possible, and Moodle's grading worksheet has a column.
        alike = [each for each in [table, *file.tables] if each.headers == table.headers]
        remarks = (cells for each in alike for _, cells in each.others)
        top = next((cells for cells in remarks if "pointspossible" in map(plain, cells)), [])
        self._points = grade.points or cell_at(top, self.index)
        self._maxima = [at for at, key in enumerate(keys) if key in words.MAXIMUM_GRADE]
        if grade.is_sum or self._points.startswith("("):  # Canvas says `(read only)`.
            raise InvalidInput(f"{quoted(self.header)} is calculated from others: name another")
        if grade.shown in words.IN_WORDS:
            raise InvalidInput(f"{quoted(self.header)} is not in numbers: export it in points")
        own = [cell_at(row.cells, self.index) for row in table.people]
        self._is_percent = grade.shown in words.IN_PERCENT
        signs = (found[0] for cell in own if (found := _PERCENT_SIGN.search(cell)))
        self.percent_sign = next(signs, "") if self._is_percent or not self._points else ""
        others = [clean(cell) for row in table.people for cell in row.cells]
        self._decimal_mark = (
            _decimal_mark([*own, *map(clean, top)])
            or _decimal_mark(others)
            # Moodle takes a point in any language. Elsewhere, semicolons go with decimal commas.
            or ("," if file.delimiter == ";" and grade.shown not in words.IN_POINTS else ".")
        )

    def out_of(self, row: PersonRow, given: float | None, warnings: list[str]) -> Decimal:
        """What 100% is in this row."""
        if self._is_percent or self.percent_sign:
            if self._is_percent and not self._points:
                warnings.append("Moodle imports even a column of percentages as points.")
            return Decimal(100)
        text = self._points or (cell_at(row.cells, self._maxima[0]) if self._maxima else "")
        stated, header = _number(text), quoted(self.header)
        if given is not None:
            if stated and stated != Decimal(str(given)):
                warnings.append(f"{header} is out of {text}, but a full mark gets {given:g}.")
            return Decimal(str(given))
        if not text:
            warnings.append(
                f"The file does not say what {header} is out of, so the grades are out of 100. "
                "If that is wrong, give the points possible."
            )
        elif not stated:
            raise InvalidInput(f"{header} is out of {quoted(text)}: give the points possible")
        return stated or Decimal(100)

    def says(self, cell: str, grade: Decimal) -> bool:
        return _number(cell.removesuffix(self.percent_sign)) == grade

    def written(self, grade: Decimal) -> str:
        return f"{grade.normalize():f}".replace(".", self._decimal_mark) + self.percent_sign


def _find(table: PeopleTable, title: str) -> int:
    """By the whole header, or else by its title, or else by that of Moodle's activity."""
    taken = {column for columns in table.columns.values() for column in columns}
    free = {at: header for at, header in enumerate(table.headers) if header and at not in taken}
    grades, wanted = {at: grade_header(header) for at, header in free.items()}, fold(clean(title))
    found = [at for at, header in free.items() if fold(header) == wanted]
    found = found or [at for at, grade in grades.items() if wanted in map(fold, grade.titles)]
    # Moodle exports one grade in points, as a percentage and as a letter, and then its feedback.
    if len({grades[at].titles for at in found}) == 1 and not any(grades[at].points for at in found):
        for unwanted in (words.IN_WORDS, words.IN_PERCENT):
            found = [at for at in found if grades[at].shown not in unwanted] or found
    if len(found) > 1:
        raise InvalidInput(
            f"{quoted(title)} may be any of {_headers([free[at] for at in found])}: give the whole "
            "header"
        )
    if not found:
        likely = sorted(free.values(), key=lambda header: wanted not in fold(header))
        raise InvalidInput(
            f"no column{table.of_sheet} is called {quoted(title)}: "
            + (f"there are {_headers(likely)}" if free else "add the assignment, and export again")
        )
    return found[0]


def _headers(headers: Sequence[str]) -> str:
    return listed(headers, most=30, longest=200)


def _number(text: str) -> Decimal | None:
    """None for `1,000`, which is 1 in some countries, and for whatever is no number."""
    found = _NUMBER.fullmatch(text)
    if not found or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    return Decimal(re.sub(r"\D", "", found["whole"]) + "." + (found["part"] or "0"))


def _decimal_mark(cells: Sequence[str]) -> str:
    marks = Counter(found[1] for cell in cells if (found := _DECIMAL.fullmatch(cell)))
    return max(marks, key=marks.__getitem__, default="")
