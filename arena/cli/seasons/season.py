"""`arena season`: following seasons, and ruling on them."""

from datetime import datetime
from typing import Annotated

import typer

from arena.cli.options import Reason, command, connect, read_deadline
from arena.cli.output import Json, print_list, print_result, word
from arena.cli.seasons.report import print_season
from arena.cli.waiting import wait_for_season
from arena.wire.times import closing_time, moment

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
    headers = ["Season", "League", "State", ">Played", ">Fixtures"]
    rows = [(s.name, s.league, word(s, "state"), s.played, s.fixtures) for s in seasons]
    if_none = f"No seasons yet. Start one: {command('season create NAME')}"
    print_list(seasons, headers, rows, if_none, as_json)


@app.command()
def pause(name: Name, as_json: Json = False) -> None:
    """Begin no more of a season's matches, and stop its allowances. Matches in play finish.

    Example: arena season pause spring
    """
    with connect() as client:
        season = client.pause_season(name)
    print_result(season, f"Paused. Resume it: {command('season resume', season.name)}", as_json)


@app.command()
def resume(name: Name, as_json: Json = False) -> None:
    """Go on with a paused season. Every bot's allowance starts afresh.

    Example: arena season resume spring
    """
    with connect() as client:
        season = client.resume_season(name)
    print_result(season, f"{season.name} is {word(season, 'state')}.", as_json)


@app.command()
def cancel(name: Name, as_json: Json = False) -> None:
    """End a season for good. Matches in play finish, and what has been played stands.

    Example: arena season cancel spring
    """
    with connect() as client:
        season = client.cancel_season(name)
    print_result(season, f"Cancelled {season.name}. What has been played stands.", as_json)


@app.command()
def withdraw(name: Name, bot: Entrant, reason: Reason, as_json: Json = False) -> None:
    """Take a bot out of a season for good. Its results stand, and it loses what it still owes.

    Example: arena season withdraw spring greedy --reason "its owner has left the club"
    """
    with connect() as client:
        season = client.withdraw_bot(name, bot, reason)
    print_result(season, f"Withdrew {bot} from {season.name}.", as_json)


@app.command()
def extend(
    name: Name,
    deadline: Annotated[
        datetime,
        typer.Option(parser=read_deadline, metavar="WHEN", help="The new one, with a time zone."),
    ],
    bot: Annotated[
        str | None, typer.Argument(metavar="BOT", help="An entrant.", show_default="everybody")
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
    print_result(season, words, as_json)
