"""`arena ladder`."""

from typing import Annotated

import typer

from arena.cli.options import League, connect
from arena.cli.output import Json, err
from arena.cli.reports import print_ladder, so_many

app = typer.Typer()


@app.command()
def ladder(
    league: League = "main",
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="First compute all ladders afresh from the results.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show a league's Elo ladder.

    Example: arena ladder --league blitz
    """
    with connect() as client:
        found = client.ladder(league)
        if rebuild:
            err.print(f"Rebuilt from {so_many(client.rebuild_ladders(), 'result')}.")
            found = client.ladder(league)
    print_ladder(found, as_json)
