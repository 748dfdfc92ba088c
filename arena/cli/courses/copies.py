"""`arena assignment copies` and `sources`: looking for copies, here or with other tools."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import Course, connect, output_option
from arena.cli.output import Json, out, print_json, print_table
from arena.cli.seasons.export import print_saved_sources
from arena.cli.waiting import wait_for_copies
from arena.wire.times import moment
from arena.words import so_many

if TYPE_CHECKING:
    from arena.v1.exports_pb2 import CopyGroup, CopyReport, Source

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The assignment, or else a season.")]


@app.command()
def copies(
    name: Name,
    course: Course = None,
    wait: Annotated[bool, typer.Option(help="Wait until every upload is examined.")] = True,
    as_json: Json = False,
) -> None:
    """Find uploads with the same code or the same moves: leads, never verdicts. For staff.

    Example: arena assignment copies bidding
    """
    with connect() as client:
        report = client.check_for_copies(name, course=course or "")
        if wait and report.waiting:
            report = wait_for_copies(client, name, course or "")
    if as_json:
        print_json(report)
    else:
        _print_report(report)


@app.command()
def sources(
    name: Name,
    course: Course = None,
    output: Annotated[Path | None, output_option("Where to save it.", "NAME-sources.zip")] = None,
    by_student: Annotated[
        bool,
        typer.Option("--by-student/--as-uploaded", help="Lay it out for JPlag and MOSS, or not."),
    ] = True,
    as_json: Json = False,
) -> None:
    """Save the uploads that count in a zip, with who sent each. For staff.

    Example: arena assignment sources bidding -o bidding.zip
    """
    if output == Path("-"):
        raise typer.BadParameter("a zip needs a file", param_hint="--output")

    from arena.names import safe_name

    path = output or Path(f"{safe_name(name)}-sources.zip")
    with connect() as client:
        rows = client.save_assignment_sources(
            name, path, course=course or "", by_student=by_student
        )
    print_saved_sources(path, rows, as_json)


def _print_report(report: "CopyReport") -> None:
    found = so_many(len(report.groups), "group") if report.groups else "no copies"
    out.print(f"{report.name}: {so_many(report.compared, 'upload')} compared, {found} found.")
    if report.left_out:
        out.print(
            f"{len(report.left_out):,} more left out, for having hardly any code but the "
            "starter's or a sample's."
        )
    if report.waiting:
        out.print(f"{report.waiting:,} more still to be examined: ask again.", style="yellow")
    for group in report.groups:
        out.print()
        headers = ["Students", "Bot", "Version", "Sent by", "First sent", "Counts from"]
        rows = (
            (*_described(each), each.sent_by, moment(each.received), moment(each.submitted))
            for each in group.uploads
        )
        print_table(headers, rows, _likeness(group))
    if report.notes:
        out.print()
        notes = ((*_described(each.upload), each.note) for each in report.notes)
        print_table(["Students", "Bot", "Version", "Note"], notes, "Not compared in full")
    out.print(f"\n{report.caution}")


def _described(source: "Source") -> tuple[str, str, str]:
    names = (f"{a.name} ({a.student_id})" if a.student_id else a.name for a in source.authors)
    return ", ".join(names), source.bot, source.version


def _likeness(group: "CopyGroup") -> str:
    code = "code, but for names, comments and layout" if group.same_code else ""
    moves = f"moves in {group.positions:,} positions" if group.same_moves else ""
    return "The same " + "; and the same ".join(filter(None, (code, moves)))
