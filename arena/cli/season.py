"""`arena season`: starting round robins, and following them."""

from typing import Annotated

import typer

from arena.cli.options import League, command, connect, duration_option, read_names
from arena.cli.output import Json, out, print_table
from arena.cli.reports import print_messages, print_season, wait_for_season, word

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The season's name.")]
Wait = Annotated[bool, typer.Option("--wait", help="Wait for the season's end.")]


@app.command()
def create(
    name: Name,
    bots: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B,C", help="Who plays.", show_default="all the league's bots"),
    ] = None,
    league: League = "main",
    games: Annotated[
        int | None,
        typer.Option(metavar="N", help="Games in each match.", show_default="one for each side"),
    ] = None,
    cycles: Annotated[
        int | None,
        typer.Option(metavar="N", help="How often the round robin is played.", show_default="once"),
    ] = None,
    allowance: Annotated[
        float | None, duration_option("How long a bot may stay away before it loses its fixtures.")
    ] = None,
    wait: Wait = False,
    as_json: Json = False,
) -> None:
    """Start a round robin.

    Example: arena season create spring --bots random,greedy,counter --games 10 --wait
    """
    names = read_names(bots, "--bots")
    with connect() as client:
        season = client.create_season(name, names, league, games, cycles, allowance)
        print_season(wait_for_season(client, season.name) if wait else season, as_json)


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
