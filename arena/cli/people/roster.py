"""`arena roster`: class lists."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import command, connect
from arena.cli.output import Json, err, out, print_message, print_messages, print_table
from arena.cli.people.roster_import import COLUMNS, cells_of, import_list
from arena.cli.words import so_many
from arena.errors import quoted

if TYPE_CHECKING:
    from arena.v1.roster_pb2 import ErasePersonResponse

app = typer.Typer()
app.command("import")(import_list)


@app.command("list")
def list_people(as_json: Json = False) -> None:
    """List everybody who has been imported, with their bots.

    Example: arena roster list --json
    """
    with connect() as client:
        people = client.people()
    if as_json:
        print_messages(people)
    elif people:
        print_table(COLUMNS, map(cells_of, people))
    else:
        out.print(f"Nobody yet. Import a class list: {command('roster import FILE')}")


@app.command()
def erase(
    who: Annotated[
        str,
        typer.Argument(metavar="WHO", help="An e-mail address, a student id, or a name."),
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    as_json: Json = False,
) -> None:
    """Erase a person or an owner for good. Their results stay, under an alias.

    Example: arena roster erase ada@example.org
    """
    if not yes:
        question = f"Erase {quoted(who)}, with their tokens and uploads? It cannot be undone."
        typer.confirm(question, abort=True, err=True)
    with connect() as client:
        report = client.erase(who)
    if as_json:
        print_message(report)
    else:
        _print_erasure(report)
    err.print("Your class list, its files of logins and earlier backups still have their details.")


def _print_erasure(report: "ErasePersonResponse") -> None:
    out.print(
        f"Erased their details, their tokens, {so_many(report.uploads, 'upload')}, and their "
        f"mentions in {so_many(report.actions, 'logged action')}."
    )
    if report.retired:
        out.print(f"Retired, with their results: {', '.join(report.retired)}")
    if report.kept:
        out.print(f"Left to their teammates: {', '.join(report.kept)}")
    if report.renamed:
        out.print(
            f"Renamed: {', '.join(report.renamed)}. The records of matches that have been played "
            "are sealed, and keep the old names."
        )
