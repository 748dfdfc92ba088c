"""`arena match`: a season's matches, and one match's games, faults and record, and its voiding."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import command, connect, duration
from arena.cli.output import Json, err, out, print_table
from arena.cli.reports import print_message, print_messages, word
from arena.cli.season import Reason

if TYPE_CHECKING:
    from arena.v1.matches_pb2 import Match, MatchGame

app = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID", help="As `arena match list` gives it.")]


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
                    word(match, "state") + f", see {match.replayed_as}" * bool(match.replayed_as),
                    "-".join(str(each.won) for each in match.players) if _has_result(match) else "",
                )
                for match in matches
            ],
        )
    else:
        out.print(f"It has no fixtures yet. See why: {command('season show', season)}")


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
        _print_match(match)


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


def _has_result(match: "Match") -> bool:
    return any(player.won or player.drawn or player.lost for player in match.players)


def _print_match(match: "Match") -> None:
    season = f", round {match.round} of season {match.season}" if match.season else ""
    out.print(f"Match {match.id}{season}, in league {match.league}", style="bold")
    reason = f": {match.reason}" if match.reason else "."
    out.print(f"{word(match, 'state').capitalize()}{reason}")
    for fact, words in (
        (match.replays, "It takes the place of match {}."),
        (match.replayed_as, "Match {} takes its place."),
        (match.house, "Both bots are partnered by {}."),
    ):
        if fact:
            out.print(words.format(fact))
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
    # Four bots play in pairs, so there two winners are no draw.
    drawn = len(first) == 4 if len(bots) == 4 else len(first) > 1
    outcome = f"{'drawn' if drawn else 'won'} by {', '.join(first) or 'nobody'}"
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
