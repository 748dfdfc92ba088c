"""`arena assignment collect` and `fill`: from a learning system, and back to its gradebook."""

import time
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.courses.assignment import Name
from arena.cli.courses.report import is_staff
from arena.cli.options import Course, DryRun, as_usage, command, connect, output_option
from arena.cli.output import Json, out, print_json, print_table, progress_bar, warn
from arena.errors import Forbidden, InvalidInput, OverLimit, Refused, one_line
from arena.words import so_many

if TYPE_CHECKING:
    from arena.client import Client
    from arena.files.lms.hand_ins import Collection, HandIn
    from arena.files.spreadsheet import Row
    from arena.files.uploads.archive import Packed
    from arena.v1.assignments_pb2 import Assignment, StudentMark

app = typer.Typer()


@app.command()
def collect(
    name: Name,
    download: Annotated[
        Path,
        typer.Argument(
            metavar="ZIP", readable=False, help="All submissions, as Canvas or Moodle gives them."
        ),
    ],
    course: Course = None,
    gradebook: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            readable=False,
            help="Canvas's gradebook or Moodle's grading worksheet, to tell namesakes apart.",
        ),
    ] = None,
    late: Annotated[
        int,
        typer.Option(
            min=0, max=365, metavar="DAYS", help="How late to take what Canvas calls LATE."
        ),
    ] = 1,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="The time zone of Moodle's server, for the zip's times."),
    ] = None,
    ignore_times: Annotated[
        bool, typer.Option("--ignore-times", help="Count everything as in time.")
    ] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Submit what students handed in to Canvas or Moodle, each to their own bot.

    It is safe to repeat. A time that has been stored cannot be made later, so try --dry-run first.

    Example: arena assignment collect bidding submissions.zip --dry-run
    """
    from arena.files.lms.gradebook import read_identities
    from arena.files.lms.hand_ins import Timing, plan_collection
    from arena.files.lms.submissions import read_submissions
    from arena.files.mark_sheet import who
    from arena.files.text import read_bytes
    from arena.files.times import read_zone

    with as_usage():
        zone = None if timezone is None else read_zone(timezone)
    directory = read_identities(read_bytes(gradebook), str(gradebook)) if gradebook else []
    with read_submissions(download) as files, connect() as client:
        assignment, marks = _for_staff(client, name, course)
        if not dry_run and (problem := client.runtime().problem):
            raise Refused(problem)
        timing = Timing(assignment.settings.deadline, late, zone, ignore_times)
        plan = plan_collection(files, marks, timing, time.time(), directory)
        taken = _send(client, plan, dry_run)
    if as_json:
        left_out, missing = [each._asdict() for each in plan.left_out], plan.missing
        print_json({"taken": taken, "left_out": left_out, "missing": list(map(who, missing))})
    else:
        _print_collection(assignment, taken, plan, dry_run)
    if assignment.final and any(row["new"] for row in taken):
        warn(f"The final, {assignment.final}, was made without these.")


@app.command()
def fill(
    name: Name,
    gradebook: Annotated[
        Path,
        typer.Argument(
            metavar="GRADEBOOK",
            readable=False,
            help="As Canvas, Moodle, Blackboard or Brightspace exported it: CSV or xlsx.",
        ),
    ],
    column: Annotated[
        str | None,
        typer.Option(
            metavar="TITLE", show_default="the assignment's name", help="The column to fill."
        ),
    ] = None,
    points: Annotated[
        float | None,
        typer.Option(metavar="N", show_default="what the file says", help="What a full mark is."),
    ] = None,
    sheet: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Fill only this sheet. It may be given again."),
    ] = None,
    course: Course = None,
    output: Annotated[
        Path | None, output_option("Where to save it.", "NAME-filled, beside GRADEBOOK")
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy a gradebook with the marks in one column, and all else as it was.

    Example: arena assignment fill bidding gradebook.csv --column "Homework 2"
    """
    from arena.files.lms.gradebook import fill_gradebook
    from arena.files.mark_sheet import FILL_HEADINGS, final_percent, names_in
    from arena.files.saving import FileKind, saving
    from arena.files.text import read_bytes

    if output and output.suffix.lower() != gradebook.suffix.lower():
        raise typer.BadParameter("it must end as the gradebook's name does", param_hint="--output")
    data = read_bytes(gradebook)
    with connect() as client:
        assignment, marks = _for_staff(client, name, course)
    percents = [(mark, final_percent(mark)) for mark in marks]
    title = column or assignment.name
    book = fill_gradebook(data, str(gradebook), title, percents, points, sheet or ())
    if not book.filled:
        raise Refused(
            f"no row of the gradebook is of a student of {assignment.course} who has a final "
            f"mark: see {command('assignment marks', assignment.name, course=assignment.course)}"
        )
    output = output or gradebook.with_stem(f"{gradebook.stem}-filled")
    with saving(output, FileKind.like(data, "such a gradebook"), private=True) as file:
        file.write(book.data)
    lists = names_in(book, marks)
    if as_json:
        summary = {"file": str(output), "column": book.header, "filled": book.filled}
        print_json(summary | lists | {"warnings": book.warnings})
        return
    out.print(f"Filled {so_many(book.filled, 'row')} of {one_line(book.header)}, in {output}.")
    for key, heading in FILL_HEADINGS.items():
        _print_names(heading, lists[key])
    for warning in book.warnings:
        warn(f"Warning: {warning}")


def _for_staff(
    client: "Client", name: str, course: str | None
) -> "tuple[Assignment, list[StudentMark]]":
    """A student would be given only their own mark, which would pass for the whole class's."""
    if not is_staff(client):
        raise Forbidden("only the organiser or an assistant may do this")
    assignment = client.assignment(name, course or "")
    return assignment, client.marks(name, assignment.course)


def _send(client: "Client", plan: "Collection", dry_run: bool) -> "list[Row]":
    """One that is refused joins those that are left out, and holds up no other."""
    from arena.files.lms.hand_ins import LeftOut

    taken = []
    with progress_bar() as progress:
        for each in progress.track(plan.hand_ins, description="Collecting"):
            try:
                packed, is_new = _hand_in(client, each, dry_run)
            except (InvalidInput, OverLimit, Refused) as error:
                plan.left_out.append(LeftOut(str(each.submission), str(error)))
                continue
            taken.append(each.report(packed, is_new))
    return taken


def _hand_in(client: "Client", hand_in: "HandIn", dry_run: bool) -> "tuple[Packed, bool]":
    """Returns what it packs to, and whether that is new."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "submission.zip")
        packed = hand_in.submission.pack(path, "", *client.upload_limits())
        is_new = all(each.hash != packed.hash for each in client.versions(hand_in.bot))
        if not (dry_run or hand_in.counts_already(packed.hash)):
            when, who = hand_in.time, hand_in.sent_by
            client.submit(path, hand_in.bot, entry=packed.entry, handed_in=when, sent_by=who)
    return packed, is_new


def _print_collection(
    assignment: "Assignment", taken: "list[Row]", plan: "Collection", dry_run: bool
) -> None:
    from arena.files.mark_sheet import who

    def when(days: int) -> str:
        too_late = ": too late" if days > assignment.settings.late_days else ""
        return f"{so_many(days, 'day')} late{too_late}" if days else "in time"

    if taken:
        rows = (
            (
                one_line(row["submission"]),
                ", ".join(row["students"]),
                row["bot"],
                one_line(row["entry"]),
                when(row["days_late"]),
                "new" if row["new"] else "had it",
            )
            for row in taken
        )
        print_table(["Submission", "Students", "Bot", "Entry", "Time", "Change"], rows)
    _print_names("Left out", [f"{each.what}: {each.why}" for each in plan.left_out])
    _print_names("Nothing was matched to", map(who, plan.missing))
    out.print(f"\n{so_many(len(taken), 'submission')} taken, and {len(plan.left_out):,} left out.")
    if plan.left_out:
        by_hand = command("bot submit PATH --name BOT --handed-in WHEN")
        out.print(f"--gradebook tells namesakes apart. To submit one yourself: {by_hand}")
    if dry_run:
        out.print("This was a dry run, so nothing was changed.")
    else:
        see = command("assignment show", assignment.name, course=assignment.course)
        out.print(f"See how their trials go: {see}")


def _print_names(heading: str, names: Iterable[str]) -> None:
    if names := list(names):
        out.print(f"\n{heading}:", style="bold")
        for name in names:
            out.print(f"  {one_line(name, 400)}")
