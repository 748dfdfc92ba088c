"""`arena assignment`: following an assignment, ruling on it, and its marks."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.courses.report import (
    is_staff,
    print_assignment,
    print_marks,
    print_own_mark,
    print_submissions,
)
from arena.cli.options import (
    Course,
    Who,
    command,
    connect,
    course_option,
    output_option,
    read_deadline,
    refuse_workbook,
)
from arena.cli.output import Json, err, print_json, print_list, print_result, word
from arena.cli.waiting import wait_for_marks, wait_for_season
from arena.errors import one_line
from arena.wire.times import moment
from arena.words import so_many

if TYPE_CHECKING:
    from arena.client import Client
    from arena.v1.assignments_pb2 import Assignment, StudentMark

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="The assignment's name.")]


@app.command("list")
def list_assignments(
    course: Annotated[str | None, course_option("Only this course's.")] = None,
    as_json: Json = False,
) -> None:
    """List the assignments, oldest first.

    Example: arena assignment list
    """
    with connect() as client:
        found = client.assignments(course or "")
    headers = ["Assignment", "Course", "Game", "Deadline", ">Out of", "State"]
    rows = (
        (a.name, a.course, a.game, moment(a.settings.deadline), f"{a.out_of:g}", _stage(a))
        for a in found
    )
    print_list(found, headers, rows, "No assignment has been set yet.", as_json)


@app.command()
def show(
    name: Name,
    course: Course = None,
    wait: Annotated[
        bool, typer.Option("--wait", help="Wait for the end of marking, and of the final.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show an assignment, and who has submitted; or, to a student, their own upload and mark.

    Example: arena assignment show bidding
    """
    with connect() as client:
        assignment, found = _fetch(client, name, course, wait)
        if wait and assignment.final:
            wait_for_season(client, assignment.final)
        if as_json:
            print_json({"assignment": assignment, "marks": found})
            return
        print_assignment(client, assignment)
        if is_staff(client):
            print_submissions(assignment, found)
        elif found:
            print_own_mark(assignment, found[0])


@app.command()
def extend(
    name: Name,
    who: Who,
    deadline: Annotated[
        datetime | None,
        typer.Option(parser=read_deadline, metavar="WHEN", help="The new one, with a time zone."),
    ] = None,
    days: Annotated[
        int | None,
        typer.Option(
            min=0, max=3650, metavar="N", help="Days after the class's deadline. 0 undoes it."
        ),
    ] = None,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Give a student, and so their team, a later deadline. It holds nobody else up.

    Example: arena assignment extend bidding ada@example.org --days 3
    """
    if (deadline is None) == (days is None):
        raise typer.BadParameter("give one of --deadline and --days")
    with connect() as client:
        assignment = client.assignment(name, course or "")
        usual = datetime.fromtimestamp(assignment.settings.deadline, UTC)
        until = deadline or usual + timedelta(days or 0)
        mark = client.extend_assignment(name, who, until, course=assignment.course)
    team = f", with all of {mark.team}," if mark.team else ""
    print_result(mark, f"{mark.name}{team} has until {moment(mark.deadline)}.", as_json)
    if mark.note and not as_json:
        err.print(f"Note on {mark.bot}: {one_line(mark.note)}.")


@app.command()
def withdraw(
    name: Name,
    who: Annotated[str, typer.Argument(metavar="WHO", help="A bot, or a student of its team.")],
    reason: Annotated[
        str, typer.Option(metavar="TEXT", help="Why. The class sees it if the bot is in the final.")
    ] = "",
    undo: Annotated[
        bool, typer.Option("--undo", help="Give the mark back. It stays out of the final.")
    ] = False,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Take a bot's mark away, and the bot out of the final.

    Example: arena assignment withdraw bidding plucky-heron --reason "under review"
    """
    if bool(reason) == undo:
        raise typer.BadParameter("give one of --reason and --undo")
    with connect() as client:
        bot = client.withdraw_from_assignment(name, who, reason, course=course or "", undo=undo)
    line = f"{bot} is marked again." if undo else f"Withdrew {bot}, which now has no mark."
    print_result({"bot": bot, "withdrawn": not undo}, line, as_json)


@app.command()
def marks(
    name: Name,
    course: Course = None,
    output: Annotated[Path | None, output_option("Save them as CSV.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the end of marking.")] = False,
    as_json: Json = False,
) -> None:
    """Show every student's mark, and flag those that are near a boundary.

    Example: arena assignment marks bidding --wait -o marks.csv
    """
    refuse_workbook(output)
    if output == Path("-"):
        raise typer.BadParameter("name a file; to print them, use --json", param_hint="--output")

    from arena.files.mark_sheet import MARKS, marks_csv
    from arena.files.saving import saving

    with connect() as client:
        assignment, found = _fetch(client, name, course, wait)
    if output:
        with saving(output, MARKS, private=True) as file:
            file.write(marks_csv(assignment, found))
    if as_json:
        print_json(found)
    else:
        print_marks(assignment, found)
    if output:
        err.print(f"Saved {so_many(len(found), 'row')} in {output}.")


@app.command()
def release(
    name: Name,
    undo: Annotated[bool, typer.Option("--undo", help="Hide them again.")] = False,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Let each student see their own mark, and the games behind it.

    Example: arena assignment release bidding
    """
    with connect() as client:
        assignment = client.update_assignment(name, course or "", released=not undo)
        found = client.marks(name, assignment.course)
    how = command("assignment show", assignment.name)
    line = "The marks are hidden again." if undo else f"Released. Students see theirs with: {how}"
    print_result(assignment, line, as_json)
    pending = sum(word(each, "state") in ("open", "on trial", "playing") for each in found)
    if pending and not undo:
        err.print(f"Not final yet, and shown once final: {so_many(pending, 'mark')}.")


def _fetch(
    client: "Client", name: str, course: str | None, wait: bool
) -> "tuple[Assignment, list[StudentMark]]":
    course = course or ""
    found = wait_for_marks(client, name, course) if wait else client.marks(name, course)
    return client.assignment(name, course), found


def _stage(assignment: "Assignment") -> str:
    if assignment.settings.released:
        return "released"
    return "unreleased" if assignment.begun else "open"
