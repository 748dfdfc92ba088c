"""An assignment's marks as rows, for a spreadsheet."""

from collections.abc import Sequence

from arena.files.saving import FileKind
from arena.files.season_sheets import Row, sheet
from arena.v1.assignments_pb2 import Assignment, BaselineMark, StudentMark
from arena.wire.plain import plain
from arena.wire.times import moment

MARKS = FileKind("a sheet of marks", rb'"student_id","name","email","section","team","points"')

_PERSON = ("student_id", "name", "email", "section", "team")
_MARK = ("points", "out_of", "percent", "state", "near_boundary", "note")
_WORK = ("bot", "version", "submitted", "sent_by", "deadline", "days_late")
_AGAINST = {"points": "points", "percent": "wins", "low": "low", "high": "high", "games": "games"}


def marks_csv(assignment: Assignment, marks: Sequence[StudentMark]) -> bytes:
    names = [each.name for each in assignment.settings.baselines]
    against = [f"{column} vs {name}" for name in names for column in _AGAINST.values()]
    columns = [*_PERSON, *_MARK, *_WORK, *against]
    return sheet(columns, (dict.fromkeys(columns) | _row(assignment, mark) for mark in marks))


def near_boundaries(mark: StudentMark) -> list[BaselineMark]:
    return [each for each in mark.baselines if each.near_boundary]


def final_percent(mark: StudentMark) -> float | None:
    return mark.percent if mark.HasField("percent") else None


def _row(assignment: Assignment, mark: StudentMark) -> Row:
    row = plain(mark) | {"out_of": assignment.out_of}
    row |= {time: moment(row[time]) for time in ("submitted", "deadline") if time in row}
    row["near_boundary"] = ", ".join(each.baseline for each in near_boundaries(mark))
    for each in (each for each in mark.baselines if each.games):
        for field, column in _AGAINST.items():
            row[f"{column} vs {each.baseline}"] = round(getattr(each, field), 2)
    return row
