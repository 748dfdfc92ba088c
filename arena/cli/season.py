"""`arena season`: starting round robins, and following them."""

from typing import Annotated

import typer

from arena.cli.options import command, connect
from arena.cli.output import Json, out, print_table
from arena.cli.reports import print_messages, print_season, wait_for_season, word

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The season's name.")]
Wait = Annotated[bool, typer.Option("--wait", help="Wait for the season's end.")]


@app.command()
def show(name: Name, wait: Wait = False, as_json: Json = False) -> None:
    """Show a season's standings.

    Example: arena season show spring
    """
    with connect() as client:
        season = client.season(name)
        print_season(wait_for_season(client, season.name) if wait else season, as_json)


@app.command("list")
def list_seasons(as_json: Json = False) -> None:
    """List the seasons, oldest first.

    Example: arena season list
    """
    with connect() as client:
        seasons = client.seasons()
    if as_json:
        print_messages(seasons)
    elif seasons:
        print_table(
            ["Season", "League", "State", ">Played", ">Fixtures"],
            [(s.name, s.league, word(s, "state"), s.played, s.fixtures) for s in seasons],
        )
    else:
        out.print(f"No seasons yet. Start one: {command('season create NAME')}")
