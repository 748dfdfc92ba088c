"""Telling an author which deadlines a version is in time for, once they submit or roll back."""

from contextlib import suppress
from typing import TYPE_CHECKING

from arena.cli.output import err, warn, word
from arena.cli.waiting import has_ended
from arena.errors import ArenaError
from arena.wire.times import moment
from arena.words import so_many

if TYPE_CHECKING:
    from arena.client import Client
    from arena.v1.assignments_pb2 import Assignment, StudentMark
    from arena.v1.uploads_pb2 import Version


def tell_what_it_counts_for(client: "Client", version: "Version", chosen: float) -> None:
    """`chosen` is when the version was submitted, or rolled back to."""
    with suppress(ArenaError):  # The version is stored, so the command has not failed.
        _tell_of_seasons(client, version, chosen)
        if client.whoami().holder.person:
            _tell_of_assignments(client, version, chosen)


def _tell_of_seasons(client: "Client", version: "Version", chosen: float) -> None:
    for season in client.seasons():
        if has_ended(season) or not 0 < season.deadline < chosen:
            continue
        for entry in client.season(season.name).entries:
            late = entry.deadline < chosen and entry.version != version.label
            if entry.bot == version.bot and late:
                kept = f" It keeps version {entry.version}." if entry.version else ""
                due = moment(entry.deadline)
                warn(f"Too late for the season {season.name}, whose deadline was {due}.{kept}")


def _tell_of_assignments(client: "Client", version: "Version", chosen: float) -> None:
    for assignment in client.assignments():
        for mark in client.marks(assignment.name, assignment.course):
            if mark.bot == version.bot and (news := _news(assignment, mark, version, chosen)):
                err.print(news, style="yellow" if chosen > mark.deadline else None)


def _news(assignment: "Assignment", mark: "StudentMark", version: "Version", chosen: float) -> str:
    """Empty if the version changes nothing that the student does not know."""
    from arena.league.marking import days_late

    settings, late = assignment.settings, days_late(chosen, mark.deadline)
    name, due = f"{assignment.name} in {assignment.course}", moment(mark.deadline)
    passed = word(version, "state") == "passed"
    if word(mark, "state") == "withdrawn":
        return ""
    if late > settings.late_days:
        if settings.released or mark.version == version.label:
            return ""
        kept = f" It keeps version {mark.version}." if mark.version else ""
        return f"Too late for {name}, which was due {due}.{kept}"
    if passed and not mark.version:
        return f"It does not count for {name}: {mark.note}."
    counts = "It counts" if passed else "If it passes, it counts"
    if not late:
        return f"{counts} for {name}, which is due {due}."
    in_time = "" if mark.days_late else mark.version
    if in_time == version.label:
        return ""
    penalty = min(late * settings.late_penalty, 100)
    return (
        f"{counts} for {name} as {so_many(late, 'day')} late"
        + (f", less {penalty:g}% of its mark" if penalty else "")
        + (f", if it then beats version {in_time}, which was in time." if in_time else ".")
    )
