"""`arena roster`: the people on a class list."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import (
    Course,
    Who,
    Yes,
    command,
    confirm,
    connect,
    course_option,
    flag,
    quote,
)
from arena.cli.output import Json, err, out, print_json, print_list, print_result
from arena.errors import either, quoted
from arena.words import so_many

if TYPE_CHECKING:
    from arena.v1.roster_pb2 import ErasePersonResponse, Person

app = typer.Typer()

COLUMNS = ("Name", "E-mail", "Student id", "Section", "Team", "Bot")


@app.command("list")
def list_people(
    course: Annotated[str | None, course_option("The course, if not the default one.")] = None,
    as_json: Json = False,
) -> None:
    """List everybody who has been imported into a course, with their bots.

    Example: arena roster list --course ai-2030
    """
    with connect() as client:
        people = client.people(course or "")
        others = [] if people or course else [c.name for c in client.courses() if c.students]
    into = f" {flag('course', course)}" if course else ""
    if_none = f"Nobody yet. Import a class list: {command('roster import FILE')}{into}"
    if others:
        if_none = f"Nobody is in the default course. Give --course {either(map(quote, others))}."
    rows = ((*cells_of(each), "dropped" if each.dropped else "") for each in people)
    print_list(people, [*COLUMNS, "Note"], rows, if_none, as_json, optional=["Note"])


@app.command()
def drop(who: Who, course: Course = None, as_json: Json = False) -> None:
    """Take a student out of a course, and revoke their tokens. Their past marks stay.

    Example: arena roster drop ada@example.org
    """
    with connect() as client:
        person = client.drop(who, course=course or "")
    line = f"Dropped {person.name}. Importing a list that has them brings them back."
    print_result(person, line, as_json)


@app.command()
def correct(
    who: Who,
    at: Annotated[
        str, typer.Option(metavar="NAME", help="The assignment or season whose deadline is meant.")
    ],
    bot: Annotated[
        str,
        typer.Option(
            "--bot", metavar="BOT", show_default="the one they have now", help="The team's bot."
        ),
    ] = "",
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Change which team a student was in at a deadline that has passed, and so their mark.

    Example: arena roster correct ada@example.org --at bidding --bot plucky-heron
    """
    with connect() as client:
        person = client.correct_team(who, at, bot=bot, course=course or "")
    team = f", the bot of {person.team}" if person.team else ""
    print_result(person, f"In {at}, {person.name} is graded by {person.bot}{team}.", as_json)


@app.command()
def erase(
    who: Who,
    course: Annotated[str | None, course_option("Only from this course.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Erase a person or an owner for good. Their results stay, under an alias.

    Example: arena roster erase ada@example.org
    """
    confirm(f"Erase {quoted(who)}, with their tokens and uploads? It cannot be undone.", unless=yes)
    with connect() as client:
        report = client.erase(who, course=course or "")
    if as_json:
        print_json(report)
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


def cells_of(person: "Person") -> tuple[str, ...]:
    return person.name, person.email, person.student_id, person.section, person.team, person.bot
