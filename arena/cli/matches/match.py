"""`arena match`: lists of matches, one match's games, faults and record, and its voiding."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.matches.casual import challenge, why
from arena.cli.matches.report import has_result, print_match, state_of
from arena.cli.options import Reason, command, connect
from arena.cli.output import Json, err, out, print_message, print_messages, print_table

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


app.command()(challenge)
app.command()(why)
