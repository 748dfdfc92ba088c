"""`arena season export`: standings, grades, sources and the archive."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import command, connect, output_option, read_names, refuse_workbook
from arena.cli.output import Json, out, print_json, print_result, warn, word
from arena.cli.waiting import is_finished
from arena.words import so_many

if TYPE_CHECKING:
    from arena.client import Client
    from arena.files.season_sheets import Sheet
    from arena.files.spreadsheet import Row

app = typer.Typer()


@app.command()
def export(
    name: Annotated[str, typer.Argument(metavar="SEASON", help="The season's name.")],
    grades: Annotated[
        bool, typer.Option("--grades", help="A row for every student. For staff.")
    ] = False,
    baselines: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="With --grades, entrants to score everybody against."),
    ] = None,
    sources: Annotated[
        bool, typer.Option("--sources", help="A zip of the frozen uploads. For staff.")
    ] = False,
    by_student: Annotated[
        bool, typer.Option("--by-student", help="With --sources, lay it out for JPlag and MOSS.")
    ] = False,
    archive: Annotated[
        bool, typer.Option("--archive", help="One file that `arena verify` checks offline.")
    ] = False,
    output: Annotated[Path | None, output_option("Where to save it.")] = None,
    as_json: Json = False,
) -> None:
    """Export a season's standings as CSV or JSON; or its grades, its sources or its archive.

    Example: arena season export final --grades --baselines easy,hard -o grades.csv
    """
    if grades + sources + archive > 1:
        raise typer.BadParameter("give only one of --grades, --sources and --archive")
    if (against := read_names(baselines, "--baselines")) and not grades:
        raise typer.BadParameter("it needs --grades", param_hint="--baselines")
    if by_student and not sources:
        raise typer.BadParameter("it needs --sources", param_hint="--by-student")
    if output == Path("-"):
        if sources or archive:
            raise typer.BadParameter("--sources and --archive need a file", param_hint="--output")
        output = None
    refuse_workbook(output)

    from arena.files.season_sheets import grades_sheet, standings_sheet
    from arena.names import safe_name

    with connect() as client:
        results = client.results(name)
        season, stem = results.season, safe_name(results.season.name)
        if sources:
            path = output or Path(f"{stem}-sources.zip")
            rows = client.save_sources(name, path, by_student=by_student)
            print_saved_sources(path, rows, as_json)
        elif archive:
            _save_archive(client, name, output or Path(f"{stem}-archive.jsonl.gz"), as_json)
        elif grades:
            _write_sheet(
                grades_sheet(results, client.grades(name, baselines=against)), output, as_json
            )
        else:
            _write_sheet(standings_sheet(results), output, as_json)
    if not is_finished(season):
        state = word(season, "state")
        warn(f"{season.name} is {state}, and has not finished.")


def _write_sheet(sheet: "Sheet", path: Path | None, as_json: bool) -> None:
    from arena.files.saving import saving

    if path is None:
        if as_json:
            print_json(sheet.as_json())
        else:
            sys.stdout.buffer.write(sheet.as_csv())
            sys.stdout.buffer.flush()
        return
    suffix = path.suffix.lower()
    with saving(path, sheet.file_kind, private=sheet.kind == "grades") as file:
        if suffix == ".json" or (as_json and suffix != ".csv"):
            file.write(json.dumps(sheet.as_json(), indent=2).encode() + b"\n")
        else:
            file.write(sheet.as_csv())
    print_result(
        {"file": str(path), "rows": len(sheet.rows), **sheet.season},
        f"Saved {so_many(len(sheet.rows), 'row')} of {sheet.kind} in {path}.",
        as_json,
    )


def print_saved_sources(path: Path, rows: "list[Row]", as_json: bool) -> None:
    if as_json:
        print_json({"file": str(path), "sources": rows})
        return
    saved = sum(not row["missing"] for row in rows)
    out.print(f"Saved {so_many(saved, 'upload')} in {path}.")
    for row in rows:
        if row["missing"]:
            out.print(f"None of {row['bot']}: {row['missing']}.")


def _save_archive(client: "Client", season: str, path: Path, as_json: bool) -> None:
    digest = client.save_archive(season, path)
    if as_json:
        print_json({"file": str(path), "digest": digest})
    else:
        out.print(f"Saved {path}. Publish its digest, with which anybody can check it:")
        out.print(f"  {command('verify', str(path), digest=digest)}")
