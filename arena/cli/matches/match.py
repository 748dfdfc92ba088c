"""`arena match`: lists of matches, one match's games and record, its voiding, and challenges."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.matches.report import has_result, print_match, state_of
from arena.cli.options import League, Reason, command, connect
from arena.cli.output import Json, err, out, print_message, print_messages, print_table
from arena.cli.waiting import wait_for_match
from arena.cli.words import word
from arena.errors import Refused

app = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID", help="As `arena match list` gives it.")]


@app.command("list")
def list_matches(
    season: Annotated[
        str | None, typer.Argument(metavar="[SEASON]", help="The season's name.")
    ] = None,
    league: Annotated[
        str, typer.Option(metavar="LEAGUE", help="With no season: the league, by default main.")
    ] = "",
    bot: Annotated[str, typer.Option(metavar="NAME", help="With no season: only this bot's.")] = "",
    as_json: Json = False,
) -> None:
    """List a season's matches, or else the latest ladder matches and challenges.

    Example: arena match list spring
    """
    if season == "":
        raise typer.BadParameter("no name was given", param_hint="SEASON")
    if season and (league or bot):
        raise typer.BadParameter("give either a season, or --league and --bot")
    with connect() as client:
        matches = (
            list(client.matches(season))
            if season
            else client.casual_matches(league=league, bot=bot)
        )
    if as_json:
        print_messages(matches)
    elif matches:
        print_table(
            ["Match", ">Round" if season else "Kind", "Bots", "State", "Games won"],
            [
                (
                    match.id,
                    match.round if season else "challenge" if match.challenge else "ladder",
                    ", ".join(player.bot for player in match.players),
                    state_of(match) + f", see {match.replayed_as}" * bool(match.replayed_as),
                    "-".join(str(each.won) for each in match.players) if has_result(match) else "",
                )
                for match in matches
            ],
        )
    elif season:
        out.print(f"It has no fixtures yet. See why: {command('season show', season)}")
    else:
        out.print(f"No ladder match yet. See why: {command('match why', bot or 'BOT')}")


@app.command()
def show(
    match_id: Id,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", readable=False, help="Save the match's record here."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show a match's games and faults.

    Example: arena match show 1-2 --record match.json
    """
    from arena.files.records import RECORD
    from arena.files.saving import saving

    with connect() as client:
        if record:
            with saving(record, RECORD) as file:
                file.write(client.record(match_id))
            err.print(f"Saved the record as {record}.")
        match = client.match(match_id)
    if as_json:
        print_message(match)
    else:
        print_match(match)


@app.command()
def void(match_id: Id, reason: Reason, as_json: Json = False) -> None:
    """Take a match that has ended out of the standings and the ratings, for good.

    Example: arena match void 1-2 --reason "the wrong version was running"
    """
    with connect() as client:
        match = client.void_match(match_id, reason)
    if as_json:
        print_message(match)
    else:
        out.print(f"Match {match.id} is void, and counts for nobody.")


@app.command()
def replay(match_id: Id, reason: Reason, as_json: Json = False) -> None:
    """Void a match, and have its bots play another in its place, with new cards.

    Example: arena match replay 1-2 --reason "a power cut in the lab"
    """
    with connect() as client:
        match = client.replay_match(match_id, reason)
    if as_json:
        print_message(match)
    else:
        out.print(f"Match {match.replays} is void, and match {match.id} takes its place.")


@app.command()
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


@app.command()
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
