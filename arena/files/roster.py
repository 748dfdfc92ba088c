"""Reading a class list, as spreadsheets, forms and learning systems save it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from statistics import median
from typing import NamedTuple

from arena.errors import InvalidInput, listed, quoted
from arena.files.lms import words
from arena.files.lms.forms import superseded
from arena.files.lms.headers import NAMES, fields_by_hand, header_key, word_for
from arena.files.lms.matching import team_key
from arena.files.lms.sheets import PeopleTable, PersonRow, read_sheets
from arena.files.lms.words import clean, plain
from arena.files.text import read_bytes, shown
from arena.names import fold
from arena.v1.roster_pb2 import RosterRow

_NEVER_LARGE, _ALWAYS_LARGE = 4, 7
"""Between these sizes, a team is large if it is over twice the size of the usual one."""


class ClassList(NamedTuple):
    rows: list[RosterRow]
    notes: list[str]
    """How it was read, for the organiser to check."""

    @property
    def warnings(self) -> list[str]:
        """What is probably a mistake, though the list can be imported."""
        names = {team_key(row.team): row.team for row in reversed(self.rows) if row.team}
        sizes = Counter(team_key(row.team) for row in self.rows if row.team)
        usual = median(sizes.values()) if sizes else 0
        large = [
            f"{quoted(names[team])} has {size:,} people"
            for team, size in sizes.most_common()
            if size >= _ALWAYS_LARGE or size > max(_NEVER_LARGE, 2 * usual)
        ]
        warning = (
            f"A team shares one bot, and {_some(large)}. If a group is no team, name it with "
            "--not-team, or read no teams with --column team="
        )
        return [warning] if large else []


def read_roster(
    path: Path,
    sheets: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    not_teams: Sequence[str] = (),
) -> ClassList:
    """`parse_roster`, of a file."""
    return parse_roster(read_bytes(path), str(path), sheets, columns, not_teams)


def parse_roster(
    data: bytes,
    name: str,
    sheets: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    not_teams: Sequence[str] = (),
) -> ClassList:
    """The students in a CSV file or a workbook. `name` is what messages call it.

    Of a workbook, it reads the `sheets` that are named, or else all that have a header of names.
    `columns` gives headers by hand, as `{"team": "Project"}`; an empty one is not read at all.
    `not_teams` are groups that are no teams, with `*` for any text.
    """
    found = read_sheets(data, name, NAMES, sheets, fields_by_hand(columns or {}))
    if not found.tables:
        raise InvalidInput(
            f"{shown(name)} has no row of headers with `Name`, or with `First name` and `Last "
            "name`: put one above the people, or give yours with --column name=HEADER"
        )
    rows, notes = list[RosterRow](), list[str]()
    for table in found.tables:
        notes.append(_reading(table))
        for number, cells in table.others:
            first = quoted(next(filter(None, map(clean, cells))))
            notes.append(f"Left out row {number}{table.of_sheet}, {first}, as not a person.")
        people = _students(_latest(table, notes), notes)
        if "team" in table.columns:
            people = _in_teams(people, table.headers[table.columns["team"][0]], not_teams, notes)
        rows += _rows(people, notes)
    for title in found.left_out:
        notes.append(f"The sheet {quoted(title)} has no header of names, so is left out.")
    if not rows:
        staff = any(table.people for table in found.tables)
        raise InvalidInput(
            f"{shown(name)} has headers, but nobody under them"
            + (" who is not staff: to import staff, give --column role=" if staff else "")
        )
    return ClassList(rows, list(dict.fromkeys(notes)))


def read_columns(pairs: Iterable[str]) -> dict[str, str]:
    """The `columns` of `parse_roster`, from texts such as `team=Project`."""
    columns = {}
    for pair in pairs:
        field, equals, header = pair.partition("=")
        if not equals:
            raise InvalidInput(f"{quoted(pair)} is not FIELD=HEADER, such as team=Project")
        columns[field] = header
    return columns


def _reading(table: PeopleTable) -> str:
    columns = {field: where for field, where in table.columns.items() if field != "system_id"}
    read = ", ".join(
        f"{word_for(field)} from {quoted(table.headers[where[0]])}"
        for field, where in columns.items()
    )
    used = {column for where in table.columns.values() for column in where}
    rest = [header for column, header in enumerate(table.headers) if header and column not in used]
    return f"Columns{table.of_sheet}: {read}." + (f" Not read: {listed(rest)}." if rest else "")


def _latest(table: PeopleTable, notes: list[str]) -> list[PersonRow]:
    earlier = superseded(table.people) if "time" in table.columns else []
    if earlier:
        notes.append(f"A later response counts in place of {_some([r.place for r in earlier])}.")
    return _without(table.people, earlier)


def _students(people: list[PersonRow], notes: list[str]) -> list[PersonRow]:
    if staff := [row for row in people if _is_staff(row.values.get("role", ""))]:
        named = [f"{quoted(row.values['name'])} as {quoted(row.values['role'])}" for row in staff]
        notes.append(f"Left out the staff: {_some(named, 20)}. To keep them, give --column role=")
    return _without(people, staff)


def _is_staff(cell: str) -> bool:
    """Somebody who is a student as well is not, nor is one whose role is unknown."""
    roles = list(map(plain, cell.split(",")))
    return any(map(words.STAFF.fullmatch, roles)) and not any(map(words.STUDENT.fullmatch, roles))


def _in_teams(
    people: list[PersonRow], header: str, not_teams: Sequence[str], notes: list[str]
) -> list[PersonRow]:
    """Moodle lists a person's groups in one cell, and Blackboard gives them a row for each."""

    def is_no_team(group: str) -> bool:
        return any(fnmatchcase(fold(group), fold(each).replace("[", "[[]")) for each in not_teams)

    is_list, alone = header_key(header) in words.SEVERAL_GROUPS, []
    merged: dict[object, tuple[PersonRow, dict[str, str]]] = {}
    for row in people:
        cell, others = row.values["team"], row.values | {"team": ""}
        is_known = cell and any(map(others.get, ("email", "student_id", "login")))
        _, teams = merged.setdefault(tuple(others.values()) if is_known else row.number, (row, {}))
        parts = [part.strip() for part in cell.split(",")]
        for group in filter(None, parts if is_list or any(map(is_no_team, parts)) else [cell]):
            if plain(group) in words.NO_TEAM:
                alone.append(group)
            elif not is_no_team(group):
                teams.setdefault(team_key(group), group)
        if len(teams) > 1:
            raise InvalidInput(
                f"{row.place}: {quoted(row.values['name'])} is in several groups "
                f"({listed(list(teams.values()))}), and only one can be their team: name the "
                "others with --not-team, such as --not-team 'Tutorial*', or read no teams with "
                "--column team="
            )
    if alone:
        notes.append(f"Took {listed(list(dict.fromkeys(alone)))} to mean no team.")
    return [
        row._replace(values=row.values | {"team": next(iter(teams.values()), "")})
        for row, teams in merged.values()
    ]


def _rows(people: list[PersonRow], notes: list[str]) -> Iterator[RosterRow]:
    """A login stands in for an address that it looks like, and for a missing id."""
    has_ids = any(row.values.get("student_id") for row in people)
    for row in people:
        values = dict(row.values)
        login, number = values.get("login", ""), values.get("system_id", "")
        if "@" in login and not values.get("email"):
            values["email"] = login
            notes.append("Took logins for addresses, where they look like one.")
        if not values.get("student_id") and not (has_ids and values.get("email")):
            # Canvas's own number lasts, but Moodle's is for one assignment.
            if not has_ids and number and number in map(clean, row.cells):
                values["student_id"] = number
                notes.append("Took Canvas's own ids for student ids, as there are none.")
            elif login:
                values["student_id"] = login
                notes.append("Took logins for student ids, where those are missing.")
        fields = values.keys() & {"name", "email", "student_id", "section", "team", "bot"}
        yield RosterRow(place=row.place, **{field: values[field] for field in fields})


def _without(people: list[PersonRow], some: list[PersonRow]) -> list[PersonRow]:
    numbers = {row.number for row in some}
    return [row for row in people if row.number not in numbers]


def _some(phrases: Sequence[str], most: int = 8) -> str:
    more = f" and {len(phrases) - most:,} more" if phrases[most:] else ""
    return ", ".join(phrases[:most]) + more
