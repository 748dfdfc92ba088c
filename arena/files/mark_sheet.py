"""An assignment's marks as rows, for a spreadsheet."""

from collections.abc import Sequence

from arena.files.lms.gradebook import FilledGradebook
from arena.files.saving import FileKind
from arena.files.season_sheets import PERSON_COLUMNS
from arena.files.spreadsheet import Row, rows_csv
from arena.v1.assignments_pb2 import Assignment, BaselineMark, StudentMark
from arena.wire.plain import plain
from arena.wire.times import moment

MARKS = FileKind("a sheet of marks", rb'"student_id","name","email","section","team","points"')

FILL_HEADINGS = {
    "missing": "Given 0, as no upload counts",
    "near_boundary": "Near a boundary",
    "replaced": "Replaced",
    "excused": "Left as excused",
    "unmarked": "Left as they were, with no final mark",
    "unmatched_rows": "Rows that were not matched",
    "unmatched_students": "Students who have no row",
}

_MARK = ("points", "out_of", "percent", "state", "near_boundary", "note")
_WORK = ("bot", "version", "submitted", "sent_by", "deadline", "days_late")
_AGAINST = {"points": "points", "percent": "wins", "low": "low", "high": "high", "games": "games"}


def marks_csv(assignment: Assignment, marks: Sequence[StudentMark]) -> bytes:
    names = [each.name for each in assignment.settings.baselines]
    against = [f"{column} vs {name}" for name in names for column in _AGAINST.values()]
    columns = [*PERSON_COLUMNS, *_MARK, *_WORK, *against]
    return rows_csv(columns, (dict.fromkeys(columns) | _row(assignment, mark) for mark in marks))


def near_boundaries(mark: StudentMark) -> list[BaselineMark]:
    return [each for each in mark.baselines if each.near_boundary]


def final_percent(mark: StudentMark) -> float | None:
    return mark.percent if mark.HasField("percent") else None


def names_in(
    book: FilledGradebook[StudentMark], marks: Sequence[StudentMark]
) -> dict[str, list[str]]:
    """Whom staff should know of, once a gradebook is filled. `FILL_HEADINGS` has the same keys."""
    absent = set(map(id, book.unmatched_people))
    listed = [mark for mark in marks if id(mark) not in absent]
    return {
        "missing": [who(each) for each in listed if _state(each) == "missing"],
        "near_boundary": [who(each) for each in listed if near_boundaries(each)],
        "replaced": [f"{each.who}: {each.old} by {each.new}" for each in book.replaced],
        "excused": list(map(str, book.excused)),
        "unmarked": [
            f"{who(each)}: {_state(each)}" for each in listed if final_percent(each) is None
        ],
        "unmatched_rows": [f"{each.place}, {each.who}: {each.why}" for each in book.unmatched_rows],
        "unmatched_students": list(map(who, book.unmatched_people)),
    }


def who(mark: StudentMark) -> str:
    key = mark.email or mark.student_id
    return f"{mark.name} ({key})" if key else mark.name


def _state(mark: StudentMark) -> str:
    return str(plain(mark)["state"]).replace("_", " ")


def _row(assignment: Assignment, mark: StudentMark) -> Row:
    row = plain(mark) | {"out_of": assignment.out_of}
    row |= {time: moment(row[time]) for time in ("submitted", "deadline") if time in row}
    row["near_boundary"] = ", ".join(each.baseline for each in near_boundaries(mark))
    for each in (each for each in mark.baselines if each.games):
        for field, column in _AGAINST.items():
            row[f"{column} vs {each.baseline}"] = round(getattr(each, field), 2)
    return row
