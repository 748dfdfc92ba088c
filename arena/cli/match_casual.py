"""`arena match challenge` and `arena match why`: the matches that belong to no season."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.match_report import print_match
from arena.cli.options import League, command, connect
from arena.cli.output import Json, err, out, print_table
from arena.cli.reports import print_message, print_messages, word
from arena.errors import Refused, Unavailable

if TYPE_CHECKING:
    from arena.client import Client
    from arena.v1.matches_pb2 import Match

_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 300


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
            match = _ended(client, match.id)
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


def _ended(client: "Client", id: str) -> "Match":
    heard = time.monotonic()
    while True:
        try:
            match, heard = client.match(id), time.monotonic()
        except Unavailable:
            if time.monotonic() - heard > _PATIENCE_SECONDS:
                raise
        else:
            if word(match, "state") not in ("waiting", "playing"):
                return match
        time.sleep(_POLL_SECONDS)
