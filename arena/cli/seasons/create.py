"""`arena season create`, and its dry run."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli import completion
from arena.cli.options import SettingsFile, as_usage, connect, name_and_file, panel_option
from arena.cli.output import Json, out, print_json, print_table, warn
from arena.cli.seasons.report import print_season
from arena.cli.seasons.season import Wait
from arena.cli.waiting import wait_for_season
from arena.words import so_many

if TYPE_CHECKING:
    from arena.v1.seasons_pb2 import GetSeasonPlanResponse

app = typer.Typer()

_WHO, _FORMAT, _WHEN = "Who plays", "The format", "When"
_UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60))
_REMOTE_PAIRS = (
    "Note: a remote bot holds both seats of its pair, and can look at both hands; "
    "--seating house, --seating mixed or --admit uploads prevents that."
)


@app.command()
def create(
    context: typer.Context,
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", help="The season's name, or a .toml file of its settings."),
    ] = None,
    file: SettingsFile = None,
    league: Annotated[str | None, panel_option(_WHO, "LEAGUE", "The league.", "main")] = None,
    bots: Annotated[
        list[str] | None, panel_option(_WHO, "A,B,C", "Who plays.", "all the league's bots")
    ] = None,
    admit: Annotated[
        str | None,
        panel_option(_WHO, "any|uploads", "Which bots may play.", "uploads, with a deadline"),
    ] = None,
    seeding: Annotated[
        str | None,
        panel_option(_WHO, "HOW", "The order of the seeds: given, rating or random.", "given"),
    ] = None,
    seating: Annotated[
        str | None,
        panel_option(_WHO, "team|house|mixed", "Who is a bot's partner.", "the league's"),
    ] = None,
    house: Annotated[
        str | None,
        typer.Option(
            metavar="BOT",
            help="The sample bot that is everybody's house partner.",
            rich_help_panel=_WHO,
            autocompletion=completion.sample_names,
        ),
    ] = None,
    format: Annotated[
        str | None,
        panel_option(
            _FORMAT,
            "KIND",
            "One of round-robin, gauntlet, swiss, knockout, groups and divisions.",
            "round-robin",
        ),
    ] = None,
    games: Annotated[
        int | None, panel_option(_FORMAT, "N", "Games in each match.", "one for each side")
    ] = None,
    cycles: Annotated[
        int | None,
        panel_option(_FORMAT, "N", "How often a round robin or gauntlet is played.", "once"),
    ] = None,
    challengers: Annotated[
        list[str] | None, panel_option(_FORMAT, "A,B", "Who runs the gauntlet.", "the top seed")
    ] = None,
    rounds: Annotated[
        int | None, panel_option(_FORMAT, "N", "Rounds of a Swiss.", "as many as a knockout's")
    ] = None,
    extra_matches: Annotated[
        int | None,
        panel_option(
            _FORMAT, "N", "More matches for a level tie, before the higher seed wins.", "2"
        ),
    ] = None,
    groups: Annotated[
        int | None,
        panel_option(_FORMAT, "N", "Groups before the play-off.", "one for every four bots"),
    ] = None,
    advance: Annotated[
        int | None, panel_option(_FORMAT, "N", "How many of each group reach the play-off.", "2")
    ] = None,
    divisions: Annotated[int | None, panel_option(_FORMAT, "N", "How many divisions.", "2")] = None,
    sizes: Annotated[
        str | None, panel_option(_FORMAT, "N,N", "The size of each division, from the top.", "even")
    ] = None,
    promote: Annotated[
        int | None, panel_option(_FORMAT, "N", "How many go up from each division.", "1")
    ] = None,
    follows: Annotated[
        str | None, panel_option(_FORMAT, "SEASON", "Take the divisions from its final tables.")
    ] = None,
    start: Annotated[
        str | None, panel_option(_WHEN, "WHEN", "When play begins.", "at the deadline, or now")
    ] = None,
    deadline: Annotated[
        str | None,
        panel_option(_WHEN, "WHEN", "When versions freeze: '2030-03-14 23:59 Europe/Paris'."),
    ] = None,
    timezone: Annotated[
        str | None, panel_option(_WHEN, "ZONE", "For a start or a deadline that names none.")
    ] = None,
    allowance: Annotated[
        str | None,
        panel_option(
            _WHEN, "TIME", "How long a bot may stay away before it loses its fixtures.", "5m"
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show fixtures and estimates, and store nothing.")
    ] = False,
    slots: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Make the dry run for N runner slots.")
    ] = None,
    entrants: Annotated[
        int | None, typer.Option(min=2, metavar="N", help="Make the dry run for N bots.")
    ] = None,
    wait: Wait = False,
    as_json: Json = False,
) -> None:
    """Create a season, from flags or from a TOML file whose keys have the same names.

    Example: arena season create spring --bots random,greedy,counter --games 10 --wait

    Example: arena season create spring.toml --dry-run
    """
    if dry_run and wait:
        raise typer.BadParameter("a dry run has no end to wait for", param_hint="--wait")
    if (slots or entrants) and not dry_run:
        hint = "--slots" if slots else "--entrants"
        raise typer.BadParameter("it is only for --dry-run", param_hint=hint)
    name, file = name_and_file(name, file)
    arguments = _arguments(context.params | {"name": name}, file)
    with connect() as client:
        if dry_run:
            answer = client.plan_season(**arguments, slots=slots or 0, entrants=entrants or 0)
            season = answer.season
        else:
            season = client.create_season(**arguments)
        if season.remote_pairs:
            warn(_REMOTE_PAIRS)
        if dry_run:
            _print_plan(answer, as_json)
        else:
            print_season(wait_for_season(client, season.name) if wait else season, as_json)


def _arguments(params: dict[str, Any], file: Path | None) -> dict[str, Any]:
    """A mistake in a flag is wrong usage, and one in a file is a refusal."""
    from arena.files.season_file import KEYS, checked, read_season_file, season_arguments
    from arena.files.text import naming

    given = {key: params[key] for key in KEYS if params[key] not in (None, (), [])}
    with as_usage():
        flags = checked(given)
        if file is None:
            return season_arguments(flags)
    settings = read_season_file(file)
    with naming(file):
        return season_arguments(settings | flags)


def _print_plan(answer: "GetSeasonPlanResponse", as_json: bool) -> None:
    from arena.wire.formats import format_from_wire

    season, plan = answer.season, answer.plan
    if as_json:
        print_json(answer)
        return
    out.print(f"Season {season.name}, in league {season.league}: a dry run", style="bold")
    most = f" (at most {plan.most_fixtures:,})" if plan.most_fixtures > plan.fixtures else ""
    out.print(
        f"{format_from_wire(season.format).title.capitalize()}: {so_many(len(plan.seeds), 'bot')}, "
        f"{so_many(plan.fixtures, 'fixture')}{most}, {so_many(season.games, 'game')} each."
    )
    for key, moment in (("Deadline", season.deadline), ("Start", season.start)):
        if moment:
            out.print(f"{key}: {datetime.fromtimestamp(moment, UTC):%A %Y-%m-%d %H:%M} UTC.")
    out.print()
    print_table([">Round", "Bots"], [(each.round, ", ".join(each.bots)) for each in plan.first])
    if more := plan.fixtures - len(plan.first):
        out.print(f"and {more:,} more.")

    source = "a default, as the league has no recent results"
    if plan.games_measured:
        source = f"the mean of the league's last {so_many(plan.games_measured, 'game')}"
    out.print(
        f"\nLikely: {_about(plan.likely_ms)}, with "
        f"{so_many(plan.at_once, 'match', 'matches')} at once and "
        f"{plan.game_ms / 1000:.3g} s a game ({source}).\n"
        f"At worst: {_about(plan.worst_ms)}, if every bot uses all of its clock.\n"
        f"Ratings: about ±{plan.elo_error:.0f} Elo (95%), "
        f"from a typical bot's {so_many(plan.games_each, 'game')}."
    )
    for assumption in plan.assumptions:
        out.print(assumption, style="yellow")
    out.print("Nothing was stored.")


def _about(ms: int) -> str:
    seconds = ms / 1000
    for unit, size in _UNITS:
        if seconds >= 2 * size:
            return f"{seconds / size:,.{1 if seconds < 10 * size else 0}f} {unit}"
    return so_many(max(1, round(seconds)), "second")
