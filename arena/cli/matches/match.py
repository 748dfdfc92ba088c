"""`arena match`: lists of matches, one match's games and record, its voiding, and challenges."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import League, Reason, command, connect, given_name
from arena.cli.output import Json, err, out, print_json, print_list, print_result, print_table, word
from arena.cli.waiting import wait_for_match
from arena.errors import Refused
from arena.words import duration

if TYPE_CHECKING:
    from arena.v1.matches_pb2 import Match, MatchGame

app = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID", help="As `arena match list` gives it.")]


@app.command("list")
def list_matches(
    season: Annotated[
        str | None, typer.Argument(metavar="SEASON", callback=given_name, help="The season's name.")
    ] = None,
    league: Annotated[
        str, typer.Option(metavar="LEAGUE", help="The league, with no season.", show_default="main")
    ] = "",
    bot: Annotated[str, typer.Option(metavar="NAME", help="Only this bot's.")] = "",
    as_json: Json = False,
) -> None:
    """List a season's matches, or else the latest ladder matches and challenges.

    Example: arena match list spring
    """
    if season and league:
        raise typer.BadParameter("give either a season or --league")
    with connect() as client:
        matches = (
            list(client.matches(season, bot=bot))
            if season
            else client.casual_matches(league=league, bot=bot)
        )
    headers = ["Match", ">Round" if season else "Kind", "Bots", "State", "Games won"]
    rows = (
        (
            match.id,
            match.round if season else ("challenge" if match.challenge else "ladder"),
            ", ".join(player.bot for player in match.players),
            _state_of(match) + (match.replayed_as and f", see {match.replayed_as}"),
            "-".join(str(each.won) for each in match.players) if _has_result(match) else "",
        )
        for match in matches
    )
    if season:
        which = "of that bot" if bot else "yet"
        if_none = f"It has no fixtures {which}. See why: {command('season show', season)}"
    else:
        if_none = f"No ladder match yet. See why: {command('match why', bot or 'BOT')}"
    print_list(matches, headers, rows, if_none, as_json)


@app.command()
def show(
    match_id: Id,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", readable=False, help="Save the match's record there."),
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
        print_json(match)
    else:
        _print_match(match)


@app.command()
def void(match_id: Id, reason: Reason, as_json: Json = False) -> None:
    """Take a match that has ended out of the standings and the ratings, for good.

    Example: arena match void 1-2 --reason "the wrong version was running"
    """
    with connect() as client:
        match = client.void_match(match_id, reason)
    print_result(match, f"Match {match.id} is void, and counts for nobody.", as_json)


@app.command()
def replay(match_id: Id, reason: Reason, as_json: Json = False) -> None:
    """Void a match, and have its bots play another in its place, with new cards.

    Example: arena match replay 1-2 --reason "a power cut in the lab"
    """
    with connect() as client:
        match = client.replay_match(match_id, reason)
    print_result(
        match, f"Match {match.replays} is void, and match {match.id} takes its place.", as_json
    )


@app.command()
def challenge(
    opponents: Annotated[
        list[str] | None,
        typer.Argument(metavar="OPPONENT...", help="One; more if a match has three or four bots."),
    ] = None,
    version: Annotated[
        str,
        typer.Option(
            "--version",
            metavar="VERSION",
            help="Play this upload of its own, or `previous`, in place of one opponent.",
        ),
    ] = "",
    bot: Annotated[
        str, typer.Option(metavar="NAME", help="The challenger.", show_default="your only bot")
    ] = "",
    league: League = "main",
    games: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="How many to play.", show_default="as in a ladder match"
        ),
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for its end, and show it.")] = False,
    as_json: Json = False,
) -> None:
    """Challenge a bot to a match that moves no rating.

    Example: arena match challenge greedy --bot ada --games 10 --wait

    Example: arena match challenge --version previous --wait
    """
    if not (opponents or version):
        raise typer.BadParameter("name a bot, or give --version", param_hint="OPPONENT")
    with connect() as client:
        match = client.challenge(
            opponents or (), bot=bot, league=league, games=games, version=version
        )
        if wait:
            err.print(f"Waiting for match {match.id}. Ctrl-C stops the wait, but not the match.")
            match = wait_for_match(client, match.id)
    if as_json:
        print_json(match)
    elif wait:
        _print_match(match)
    else:
        out.print(f"Match {match.id} will be played as soon as its bots are free.")
        out.print(f"See how it went: {command('match show', match.id)}")
    if wait and word(match, "state") in ("cancelled", "set aside"):
        raise Refused(f"match {match.id} was not played: {match.reason}")


@app.command()
def why(
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="The bot.", show_default="your own")
    ] = "",
    as_json: Json = False,
) -> None:
    """Say why a bot is or is not given ladder matches, in each of its leagues.

    Example: arena match why ada
    """
    with connect() as client:
        reports = client.availability(bot)
    rows = [
        (
            each.bot,
            each.league,
            f"{each.games_today:,}" + (f" of {each.daily_games:,}" if each.daily_games else ""),
            word(each, "state"),
            each.reason,
        )
        for each in reports
    ]
    if_none = f"No league has been entered. See which there are: {command('league list')}"
    print_list(reports, ["Bot", "League", ">Games today", "State", "Why"], rows, if_none, as_json)


def _has_result(match: "Match") -> bool:
    return any(player.won or player.drawn or player.lost for player in match.players)


def _state_of(match: "Match") -> str:
    state = word(match, "state")
    return "walkover" if state == "finished" and match.walkover else state


def _print_match(match: "Match") -> None:
    occasion = "a challenge" if match.challenge else "on the ladder"
    if match.season:
        occasion = f"round {match.round} of season {match.season}"
    out.print(f"Match {match.id}, {occasion}, in league {match.league}", style="bold")
    reason = f": {match.reason}" if match.reason else "."
    out.print(f"{_state_of(match).capitalize()}{reason}")
    for fact, words in (
        (match.game, "The game is {}."),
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
    if match.given_back_ms:
        out.print(
            f"\nIts referee stalled for {match.given_back_ms / 1000:,.2f} s in all, which was "
            "given back to whichever bot was to move."
        )
    if match.digest:
        out.print(f"\nDigest {match.digest}")


def _print_games(match: "Match") -> None:
    from arena.wire.turns import scores_from_wire

    if not match.games:
        return
    bots = [player.bot for player in match.players]

    def length(game: "MatchGame") -> int | str:
        if game.HasField("moves"):
            return game.moves
        return "" if match.game else game.deals

    out.print()
    print_table(
        [">Game", *(f">{bot}" for bot in bots), ">Moves" if match.game else ">Deals", "Result"],
        [
            (
                number,
                *([f"{score:.15g}" for score in scores_from_wire(game)] or [""] * len(bots)),
                length(game),
                _result(match, game, bots),
            )
            for number, game in enumerate(match.games, 1)
        ],
    )


def _result(match: "Match", game: "MatchGame", bots: list[str]) -> str:
    first = [bot for bot, place in zip(bots, game.places, strict=True) if place == 1]
    # Where bots play in pairs, as four do in Pinochle, two winners are no draw.
    in_pairs = len(bots) > match.sides if match.game else len(bots) == 4
    drawn = len(first) == len(bots) if in_pairs else len(first) > 1
    outcome = f"{'drawn' if drawn else 'won'} by {', '.join(first) or 'nobody'}"
    notes = (outcome, game.forfeit, "" if game.rated else "not rated")
    return "; ".join(filter(None, notes))


def _print_faults(match: "Match") -> None:
    if not match.faults:
        return
    out.print("\nFaults", style="bold")
    for fault in match.faults:
        answer = f", answering {fault.answer!r}" if fault.answer else ""
        where = f"move {fault.move}" if match.game else f"deal {fault.deal}"
        out.print(
            f"{fault.bot}, game {fault.game}, {where}, seat {fault.seat}: "
            f"{word(fault, 'kind')} after {duration(fault.charged_ms)}{answer}: "
            f"{fault.reason}"
        )
    if (more := sum(player.faults for player in match.players) - len(match.faults)) > 0:
        out.print(f"and {more:,} more, which are in the record")
