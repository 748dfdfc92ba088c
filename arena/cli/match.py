"""`arena match`: a season's matches, and one match's games, faults and record."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import command, connect, duration
from arena.cli.output import Json, err, out, print_table
from arena.cli.reports import print_message, print_messages, word

if TYPE_CHECKING:
    from arena.v1.matches_pb2 import Match, MatchGame

app = typer.Typer()


@app.command("list")
def list_matches(
    season: Annotated[str, typer.Argument(metavar="SEASON", help="The season's name.")],
    as_json: Json = False,
) -> None:
    """List a season's matches, in the order of their fixtures.

    Example: arena match list spring
    """
    with connect() as client:
        matches = list(client.matches(season))
    if as_json:
        print_messages(matches)
    elif matches:
        print_table(
            ["Match", ">Round", "Bots", "State", "Games won"],
            [
                (
                    match.id,
                    match.round,
                    ", ".join(player.bot for player in match.players),
                    word(match, "state"),
                    "-".join(str(each.won) for each in match.players) if _has_result(match) else "",
                )
                for match in matches
            ],
        )
    else:
        out.print(f"No worker has written its fixtures yet. See why: {command('status')}")


@app.command()
def show(
    match_id: Annotated[str, typer.Argument(metavar="ID", help="As `arena match list` gives it.")],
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
        _print_match(match)


def _has_result(match: "Match") -> bool:
    return any(player.won or player.drawn or player.lost for player in match.players)


def _print_match(match: "Match") -> None:
    season = f", round {match.round} of season {match.season}" if match.season else ""
    out.print(f"Match {match.id}{season}, in league {match.league}", style="bold")
    reason = f": {match.reason}" if match.reason else "."
    out.print(f"{word(match, 'state').capitalize()}{reason}")
    if not _has_result(match):
        out.print(f"Bots: {', '.join(player.bot for player in match.players)}")
        return
    out.print()
    print_table(
        ["Bot", "Version", ">Won", ">Drawn", ">Lost", ">Faults"],
        [(p.bot, p.version, p.won, p.drawn, p.lost, p.faults) for p in match.players],
    )
    _print_games(match)
    _print_faults(match)
    if match.digest:
        out.print(f"\nDigest {match.digest}")


def _print_games(match: "Match") -> None:
    if not match.games:
        return
    bots = [player.bot for player in match.players]
    out.print()
    print_table(
        [">Game", *(f">{bot}" for bot in bots), ">Deals", "Result"],
        [
            (number, *(game.scores or [""] * len(bots)), game.deals, _result(game, bots))
            for number, game in enumerate(match.games, 1)
        ],
    )


def _result(game: "MatchGame", bots: list[str]) -> str:
    first = [bot for bot, place in zip(bots, game.places, strict=True) if place == 1]
    outcome = f"{'drawn' if len(first) > 1 else 'won'} by {', '.join(first) or 'nobody'}"
    notes = (outcome, game.forfeit, "" if game.rated else "not rated")
    return "; ".join(filter(None, notes))


def _print_faults(match: "Match") -> None:
    if not match.faults:
        return
    out.print("\nFaults", style="bold")
    for fault in match.faults:
        answer = f", answering {fault.answer!r}" if fault.answer else ""
        out.print(
            f"{fault.bot}, game {fault.game}, deal {fault.deal}, seat {fault.seat}: "
            f"{word(fault, 'kind')} after {duration(fault.charged_ms)}{answer}: "
            f"{fault.reason}"
        )
    if (more := sum(player.faults for player in match.players) - len(match.faults)) > 0:
        out.print(f"and {more:,} more, which are in the record")
