"""`arena season create`."""

from typing import Annotated

import typer

from arena.cli.options import League, connect, duration_option, read_names
from arena.cli.output import Json
from arena.cli.reports import print_season, wait_for_season
from arena.cli.season import Name, Wait

app = typer.Typer()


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
