"""`arena ladder`."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import League, command, connect
from arena.cli.output import Json, err, out, print_table
from arena.cli.reports import print_messages, so_many

if TYPE_CHECKING:
    from arena.v1.ladders_pb2 import GetLadderResponse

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


def print_ladder(ladder: "GetLadderResponse", as_json: bool) -> None:
    if as_json:
        print_messages(ladder.rungs)
    elif ladder.rungs:
        print_table(
            [">#", "Bot", ">Elo", ">Games", "Version"],
            [(r.place, r.bot, round(r.elo), r.games, r.version) for r in ladder.rungs],
            title=f"Ladder of league {ladder.league}",
        )
    else:
        out.print(
            f"No rated game has been played in league {ladder.league}. "
            f"Start a season: {command('season create NAME', league=ladder.league)}"
        )
