"""`arena ladder`."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import League, command, connect
from arena.cli.output import Json, err, out, print_json, print_table
from arena.words import so_many, with_error

if TYPE_CHECKING:
    from arena.v1.ladders_pb2 import GetLadderResponse, Rung

app = typer.Typer()


@app.command()
def ladder(
    league: League = "main",
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="First compute all ladders afresh from the results.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show a league's ratings, each with its 95% interval.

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
        print_json(list(ladder.rungs))
    elif ladder.rungs:
        _print_groups(ladder)
    else:
        out.print(
            f"No rated game has been played in league {ladder.league}. "
            f"Start a season: {command('season create NAME', league=ladder.league)}"
        )


def _print_groups(ladder: "GetLadderResponse") -> None:
    from arena.league.fitted import decimals

    groups = sorted({rung.group for rung in ladder.rungs})
    by_points = [f">Points a {ladder.points_per}", ">±"] if ladder.points_per else []
    places = decimals(rung.points_error for rung in ladder.rungs)

    def row(r: "Rung") -> tuple[object, ...]:
        points = with_error(r.points if r.HasField("points") else None, r.points_error, places)
        figures = *(points if by_points else ()), round(r.elo), round(r.error)
        return r.place or "?", r.bot, *figures, r.games, r.version

    for group in groups:
        print_table(
            [">#", "Bot", *by_points, ">Elo", ">±", ">Games", "Version"],
            [row(rung) for rung in ladder.rungs if rung.group == group],
            title=f"Ladder of league {ladder.league}" + (f", group {group}" if groups[1:] else ""),
        )
    if by_points and not any(rung.HasField("points") for rung in ladder.rungs):
        out.print("The points of earlier games are still being counted: look again shortly.")
    if ladder.anchor:
        out.print(f"{ladder.anchor} is the anchor: its rating is held still.")
    if any(rung.provisional for rung in ladder.rungs):
        out.print("? is provisional: it needs more games before it has a place.")
    if groups[1:]:
        out.print("The groups have never met, so their ratings cannot be compared.")
