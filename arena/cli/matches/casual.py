"""`arena match challenge` and `arena match why`: the matches that belong to no season."""

from typing import Annotated

import typer

from arena.cli.matches.report import print_match
from arena.cli.options import League, command, connect
from arena.cli.output import Json, err, out, print_message, print_messages, print_table
from arena.cli.waiting import wait_for_match
from arena.cli.words import word
from arena.errors import Refused


def challenge(
    opponents: Annotated[
        list[str],
        typer.Argument(metavar="OPPONENT...", help="One; more if a match has three or four bots."),
    ],
    bot: Annotated[
        str, typer.Option(metavar="NAME", help="The challenger, if not your token's one bot.")
    ] = "",
    league: League = "main",
    games: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="By default, as many as in a ladder match."),
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for its end, and show it.")] = False,
    as_json: Json = False,
) -> None:
    """Challenge a bot to a match that moves no rating.

    Example: arena match challenge greedy --bot ada --games 10 --wait
    """
    with connect() as client:
        match = client.challenge(opponents, bot=bot, league=league, games=games)
        if wait:
            err.print(f"Waiting for match {match.id}. Ctrl-C stops the wait, but not the match.")
            match = wait_for_match(client, match.id)
    if as_json:
        print_message(match)
    elif wait:
        print_match(match)
    else:
        out.print(f"Match {match.id} will be played as soon as its bots are free.")
        out.print(f"See how it went: {command('match show', match.id)}")
    if wait and word(match, "state") in ("cancelled", "set aside"):
        raise Refused(f"match {match.id} was not played: {match.reason}")


def why(
    bot: Annotated[str, typer.Argument(metavar="[BOT]", help="By default, your own.")] = "",
    as_json: Json = False,
) -> None:
    """Say why a bot is or is not given ladder matches, in each of its leagues.

    Example: arena match why ada
    """
    with connect() as client:
        reports = client.availability(bot)
    if as_json:
        print_messages(reports)
    elif reports:
        print_table(
            ["Bot", "League", ">Games today", "State", "Why"],
            [
                (
                    each.bot,
                    each.league,
                    f"{each.games_today:,}" + f" of {each.daily_games:,}" * bool(each.daily_games),
                    word(each, "state"),
                    each.reason,
                )
                for each in reports
            ],
        )
    else:
        out.print(f"No league has been entered. See which there are: {command('league list')}")
