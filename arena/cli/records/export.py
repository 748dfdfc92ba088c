"""`arena export`: finished matches as JSON Lines, to learn from."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import connect, given_name, output_option
from arena.cli.output import err, word
from arena.cli.records.sources import fetch_record, find_record
from arena.errors import Refused
from arena.words import so_many

if TYPE_CHECKING:
    from arena.match import Record

app = typer.Typer()


@app.command()
def export(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="ID_OR_FILE...", help="Matches' ids, or their records' files."),
    ] = None,
    season: Annotated[
        str | None,
        typer.Option(
            metavar="SEASON", callback=given_name, help="Add this season's finished matches."
        ),
    ] = None,
    output: Annotated[Path | None, output_option("Where to save it.", "standard output")] = None,
) -> None:
    """Write finished matches as JSON Lines: each decision's view, move and outcome.

    Example: arena export --season spring --output spring.jsonl
    """
    from arena.files.export import EXPORT, export_lines
    from arena.files.saving import saving
    from arena.files.text import shown

    if not sources and season is None:
        raise typer.BadParameter("name a match, a record's file or a --season")
    sources, output = sources or [], None if output == Path("-") else output
    if output and output.resolve() in (Path(source).resolve() for source in sources):
        raise Refused(f"{shown(output)} is one of the records: write the export to another file")
    matches = lines = discarded = 0
    with (
        saving(output, EXPORT) if output else nullcontext(sys.stdout.buffer) as file,
        redirect_stdout(sys.stderr),  # A game's code may print.
    ):
        for record in _records(sources, season):
            matches += 1
            discarded += len(record.discarded)
            for line in export_lines(record):
                file.write(line)
                lines += 1
        file.flush()
    err.print(f"Exported {so_many(lines, 'decision')} of {so_many(matches, 'match', 'matches')}.")
    if discarded:
        err.print(f"Left out {so_many(discarded, 'game')} that had to be played again.")


def _records(sources: list[str], season: str | None) -> Iterator["Record"]:
    yield from map(find_record, sources)
    if season is None:
        return
    left_out = 0
    with connect() as client:
        for match in client.matches(season):
            if word(match, "state") == "finished":
                yield fetch_record(client, match.id)
            else:
                left_out += 1
    if left_out:
        err.print(f"Left out {so_many(left_out, 'match', 'matches')} with no result.")
