"""An assignment and its marks, as staff and students read them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from arena.cli.options import command
from arena.cli.output import out, print_fields, print_table, warn, word
from arena.errors import one_line
from arena.wire.times import moment
from arena.words import duration, so_many

if TYPE_CHECKING:
    from arena.client import Client
    from arena.v1.assignments_pb2 import Assignment, BaselineMark, StudentMark

Line = tuple[str, str]
"""A label and its value."""

_LABEL_WIDTH = 10
_OWN_STATES = {
    "open": "none yet",
    "on trial": "none yet: an upload is on trial",
    "playing": "none yet: its games are being played",
}


def is_staff(client: "Client") -> bool:
    holder = client.whoami().holder
    return bool(holder.organiser or holder.assistant)


def print_assignment(client: "Client", assignment: "Assignment") -> None:
    out.print(f"Assignment {assignment.name}, in {assignment.course}", style="bold")
    clock = client.league(assignment.league).conditions
    times = f"{duration(clock.move_ms)} a move and a bank of {duration(clock.bank_ms)}"
    print_fields(
        [("Game", f"{assignment.game}, with {times}"), *_settings(assignment)], _LABEL_WIDTH
    )
    if assignment.held_up_by:
        warn(f"Marking is held up: {assignment.held_up_by}.")


def print_submissions(assignment: "Assignment", marks: Sequence["StudentMark"]) -> None:
    if not marks:
        first = command("roster import FILE", course=assignment.course)
        out.print(f"\nThe course has no students yet: {first}")
        return
    out.print()
    rows = (
        (
            *(mark.name, mark.team, mark.bot, mark.version),
            moment(mark.submitted) if mark.version else "",
            *(word(mark, "state"), _notes(assignment, mark)),
        )
        for mark in marks
    )
    print_table(["Name", "Team", "Bot", "Version", "Submitted", "State", "Note"], rows)
    sent = sum(bool(mark.version) for mark in marks)
    out.print(f"\nUploads count for {sent:,} of {_tally(marks)}.")


def print_marks(assignment: "Assignment", marks: Sequence["StudentMark"]) -> None:
    from arena.files.mark_sheet import near_boundaries

    names = [each.name for each in assignment.settings.baselines]

    def row(mark: "StudentMark") -> tuple[str, ...]:
        shares = {each.baseline: _share(each) for each in mark.baselines if each.games}
        known = mark.HasField("points")
        figures = (f"{mark.points:g}", f"{mark.percent:g}") if known else ("", "")
        notes = filter(None, ["" if known else word(mark, "state"), _notes(assignment, mark)])
        wins = (shares.get(name, "") for name in names)
        return mark.name, mark.team, *wins, *figures, "; ".join(notes)

    against = [f">vs {name}" for name in names]
    headers = ["Name", "Team", *against, f">Of {assignment.out_of:g}", ">%", "Note"]
    print_table(headers, map(row, marks))
    out.print(f"\n{_tally(marks)}.")
    if any(map(near_boundaries, marks)):
        out.print(
            "* Near a boundary: more games might change it. To play more, see "
            f"`{command('assignment set')} --max-games`."
        )


def print_own_mark(assignment: "Assignment", mark: "StudentMark") -> None:
    out.print(f"\n{mark.name}" + (mark.team and f", of {mark.team}"), style="bold")
    print_fields(_own_lines(assignment, mark), _LABEL_WIDTH)
    if matches := [match for each in mark.baselines for match in each.matches]:
        out.print(f"\nStep through a match: {command('replay', matches[0])}")


def _settings(assignment: "Assignment") -> Iterator[Line]:
    from arena.files.baseline_notation import marking_in_words

    settings = assignment.settings
    yield "Deadline", moment(settings.deadline)
    if settings.late_days:
        cost = (
            f"less {settings.late_penalty:g}% a day" if settings.late_penalty else "with no penalty"
        )
        yield "Late", f"for up to {so_many(settings.late_days, 'day')}, {cost}"
    if settings.start > settings.deadline:
        yield "Start", moment(settings.start)
    games = f"up to {so_many(settings.max_games, 'game')} against each baseline"
    released = "; released" if settings.released else ""
    yield "Marks", f"out of {assignment.out_of:g}, from {games}{released}"
    for each in settings.baselines:
        yield "Baseline", f"{each.name}: {marking_in_words(each)}"
    yield "Practice", command("ladder", league=assignment.league)
    final = assignment.final and command("season show", assignment.final)
    yield "Final", final or word(settings, "final")


def _own_lines(assignment: "Assignment", mark: "StudentMark") -> Iterator[Line]:
    if mark.deadline > assignment.settings.deadline:
        yield "Extension", f"until {moment(mark.deadline)}"
    if mark.version:
        by = mark.sent_by and f" by {mark.sent_by}"
        late = f", {so_many(mark.days_late, 'day')} late" if mark.days_late else ""
        yield "Counts", f"{mark.bot} {mark.version}, sent {moment(mark.submitted)}{by}{late}"
    state = word(mark, "state")
    if state == "withdrawn":
        yield "Mark", f"none, as the bot was withdrawn: {one_line(mark.note)}"
        return
    if not mark.version:
        yield "Counts", f"nothing: {mark.note}"
    elif mark.note:
        yield "Note", one_line(mark.note)
    known = f"{mark.points:g} of {assignment.out_of:g} ({mark.percent:g}%)"
    yield "Mark", known if mark.HasField("points") else _OWN_STATES.get(state, "not released yet")
    for each in (each for each in mark.baselines if each.games):
        won = f"won {each.percent:.1f}% of {so_many(each.games, 'game')}"
        earned = f"{round(each.points, 2):g}" + (" (near a boundary)" if each.near_boundary else "")
        yield (
            "Against",
            f"{each.baseline}: {won}, earning {earned}; matches {', '.join(each.matches)}",
        )


def _share(mark: "BaselineMark") -> str:
    return f"{'* ' if mark.near_boundary else ''}{mark.percent:.1f}% of {mark.games}"


def _notes(assignment: "Assignment", mark: "StudentMark") -> str:
    from arena.units import DAY_SECONDS

    closes = mark.deadline + assignment.settings.late_days * DAY_SECONDS
    may_be_late = assignment.begun and closes > mark.deadline and word(mark, "state") == "open"
    notes = [one_line(mark.note)]
    if mark.days_late:
        notes.append(f"{so_many(mark.days_late, 'day')} late")
    if mark.deadline > assignment.settings.deadline:
        notes.append(f"extended to {moment(mark.deadline)}")
    if may_be_late:
        notes.append(f"closes {moment(closes)}")
    return "; ".join(filter(None, notes))


def _tally(marks: Sequence["StudentMark"]) -> str:
    states = Counter(word(mark, "state") for mark in marks)
    counts = ", ".join(f"{count:,} {state}" for state, count in states.most_common())
    return so_many(len(marks), "student") + (counts and f": {counts}")
