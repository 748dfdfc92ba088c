"""`arena season`: following seasons, and ruling on them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import Reason, command, connect, deadline_option
from arena.cli.output import Json, out, print_json, print_result, print_table
from arena.cli.seasons.report import print_season
from arena.cli.waiting import wait_for_season
from arena.cli.words import word
from arena.wire.times import closing_time, moment

if TYPE_CHECKING:
    from arena.v1.seasons_pb2 import Season

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="SEASON", help="The season's name.")]
Entrant = Annotated[str, typer.Argument(metavar="BOT", help="One of its entrants.")]
Wait = Annotated[bool, typer.Option("--wait", help="Wait for the season's end.")]


@app.command()
def show(name: Name, wait: Wait = False, as_json: Json = False) -> None:
    """Show a season's standings, with its groups, divisions or bracket.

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
        print_json(seasons)
    elif seasons:
        print_table(
            ["Season", "League", "State", ">Played", ">Fixtures"],
            [(s.name, s.league, word(s, "state"), s.played, s.fixtures) for s in seasons],
        )
    else:
        out.print(f"No seasons yet. Start one: {command('season create NAME')}")


@app.command()
def pause(name: Name, as_json: Json = False) -> None:
    """Begin no more of a season's matches, and stop its allowances. Matches in play finish.

    Example: arena season pause spring
    """
    with connect() as client:
        season = client.pause_season(name)
    _tell(season, as_json, f"Paused. Resume it: {command('season resume', season.name)}")


@app.command()
def resume(name: Name, as_json: Json = False) -> None:
    """Go on with a paused season. Every bot's allowance starts afresh.

    Example: arena season resume spring
    """
    with connect() as client:
        season = client.resume_season(name)
    _tell(season, as_json, f"{season.name} is {word(season, 'state')}.")


@app.command()
def cancel(name: Name, as_json: Json = False) -> None:
    """End a season for good. Matches in play finish, and what has been played stands.

    Example: arena season cancel spring
    """
    with connect() as client:
        season = client.cancel_season(name)
    _tell(season, as_json, f"Cancelled {season.name}. What has been played stands.")


@app.command()
def withdraw(name: Name, bot: Entrant, reason: Reason, as_json: Json = False) -> None:
    """Take a bot out of a season for good. Its results stand, and it loses what it still owes.

    Example: arena season withdraw spring greedy --reason "its owner has left the club"
    """
    with connect() as client:
        season = client.withdraw_bot(name, bot, reason)
    _tell(season, as_json, f"Withdrew {bot} from {season.name}.")


@app.command()
def extend(
    name: Name,
    deadline: Annotated[datetime, deadline_option("The new one, with a time zone.")],
    bot: Annotated[
        str | None, typer.Argument(metavar="[BOT]", help="An entrant.", show_default="everybody")
    ] = None,
    as_json: Json = False,
) -> None:
    """Give one bot a later deadline, or everybody. The season begins no sooner.

    Example: arena season extend spring greedy --deadline "2030-05-03 17:00 Europe/Paris"
    """
    with connect() as client:
        season = client.extend_deadline(name, deadline, bot=bot)
    until = moment(closing_time(deadline.timestamp()))
    words = f"{bot or 'Everybody'} has until {until}, and {season.name} begins no sooner."
    _tell(season, as_json, words)


def _tell(season: "Season", as_json: bool, words: str) -> None:
    print_result(season, words, as_json)
