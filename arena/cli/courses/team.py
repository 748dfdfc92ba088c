"""`arena team`: a student's own team."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import command, connect
from arena.cli.output import Json, err, out, print_json

if TYPE_CHECKING:
    from arena.v1.courses_pb2 import Team

app = typer.Typer()


@app.command()
def show(as_json: Json = False) -> None:
    """Show your team and its bot, and the code with which a classmate can join.

    Example: arena team show
    """
    with connect() as client:
        _print_team(client.team(), as_json)


@app.command()
def join(
    code: Annotated[
        str, typer.Argument(metavar="CODE", help="What `arena team show` tells one of the team.")
    ],
    as_json: Json = False,
) -> None:
    """Join a classmate's team, and share its bot in place of your own.

    Example: arena team join 7k2m-x9qd-4hwe-p3rt
    """
    with connect() as client:
        before = client.team()
        _print_change(before, client.join_team(code), as_json)


@app.command()
def leave(as_json: Json = False) -> None:
    """Leave your team, and start again with a bot of your own.

    Example: arena team leave
    """
    with connect() as client:
        before = client.team()
        _print_change(before, client.leave_team(), as_json)


def _print_change(before: "Team", after: "Team", as_json: bool) -> None:
    _print_team(after, as_json)
    if after.bot != before.bot:
        err.print(
            f"Anything that you submitted stays with {before.bot}, and counts for you only at "
            "deadlines that have passed."
        )


def _print_team(team: "Team", as_json: bool) -> None:
    if as_json:
        print_json(team)
        return
    if len(team.members) > 1:
        out.print(f"Your team in {team.course} is {team.name}: {', '.join(team.members)}.")
    else:
        out.print(f"You work alone in {team.course}.")
    out.print(f"Your bot is {team.bot}.")
    if team.code and len(team.members) < team.max_size:
        out.print(f"A team has up to {team.max_size}. A classmate joins yours by typing:\n")
        out.print(f"  {command('team join', team.code)}", style="bold")
