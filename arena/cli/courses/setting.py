"""`arena assignment create` and `set`, from flags or from a file."""

import time
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli.bots.submit import upload
from arena.cli.courses.report import print_assignment
from arena.cli.leagues.settings import league_options, with_options
from arena.cli.options import (
    GAME_HELP,
    SettingsFile,
    as_usage,
    command,
    connect,
    course_option,
    game_option,
    name_and_file,
    panel_option,
)
from arena.cli.output import Json, print_json, print_log, warn, word
from arena.cli.waiting import wait_for_trial
from arena.errors import Refused, about, quoted
from arena.league_settings import OF_AN_ASSIGNMENT
from arena.names import fold

if TYPE_CHECKING:
    from arena.client import Client
    from arena.files.baseline_notation import Baseline
    from arena.games.rules import Rules
    from arena.v1.assignments_pb2 import Assignment

app = typer.Typer()

NameOrFile = Annotated[
    str | None,
    typer.Argument(metavar="NAME", help="The assignment's name, or a .toml file of its settings."),
]
Wait = Annotated[bool, typer.Option(help="Wait for the baselines' trials.")]

_WHEN, _MARKING = "When", "Marking"


_OPTIONS = {
    "course": Annotated[str | None, course_option("The course that it is for.")],
    "deadline": Annotated[
        str | None, panel_option(_WHEN, "WHEN", "Such as '2030-03-14 23:59 Europe/Paris'.")
    ],
    "start": Annotated[
        str | None,
        panel_option(_WHEN, "WHEN", "When marking and the final begin.", "at the deadline"),
    ],
    "timezone": Annotated[
        str | None, panel_option(_WHEN, "ZONE", "For a start or a deadline that names none.")
    ],
    "late_days": Annotated[
        int | None, panel_option(_WHEN, "N", "For how many days late uploads are still marked.")
    ],
    "late_penalty": Annotated[
        str | None,
        panel_option(_WHEN, "PERCENT", "What each late day takes from a mark, such as 10%."),
    ],
    "baselines": Annotated[
        list[str] | None,
        typer.Option(
            "--baseline",
            metavar="TEXT",
            help="A sample, an uploaded bot or a file, and the points for each share of wins "
            "against it: 'greedy 40%=10 50%=20', or 'hard: solution.py scale 20%=0 50%=30'. "
            "It may be given again.",
            rich_help_panel=_MARKING,
        ),
    ],
    "max_games": Annotated[
        int | None, panel_option(_MARKING, "N", "The most games against each baseline.", "400")
    ],
    "final": Annotated[
        str | None,
        panel_option(_MARKING, "KIND", "The final: round-robin, swiss or none.", "round-robin"),
    ],
    **league_options(OF_AN_ASSIGNMENT),
}


@app.command()
@with_options(_OPTIONS)
def create(
    name: NameOrFile = None,
    file: SettingsFile = None,
    game: Annotated[str | None, game_option(GAME_HELP, "partnership")] = None,
    wait: Wait = True,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Create an assignment, from flags or from a TOML file whose keys have the same names.

    Example: arena assignment create bidding --course ai-2030 --game standard
    --deadline "2030-05-01 23:59 Europe/Paris" --baseline "greedy 40%=10 50%=20"

    Example: arena assignment create bidding.toml
    """
    arguments = _arguments(name, file, flags | {"game": game})
    with connect() as client:
        baselines = arguments.get("baselines", [])
        _check_files(client, baselines)
        made = client.create_assignment(**arguments)
        if made.settings.deadline < time.time():
            warn("Its deadline has already passed.")
        _submit_baselines(client, made, baselines, wait, as_json)


@app.command("set")
@with_options(_OPTIONS)
def set_assignment(
    name: NameOrFile = None,
    file: SettingsFile = None,
    wait: Wait = True,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Change an assignment, by flags or from its file. Marks follow at once.

    Baselines that are given replace all the old ones. To keep one's bot, give just its name.

    Example: arena assignment set bidding --baseline "greedy 35%=10 50%=20" --max-games 800
    """
    from arena.files.baseline_notation import keeping_bots

    arguments = _arguments(name, file, flags)
    if arguments.keys() <= {"name", "course"}:
        raise typer.BadParameter("give a setting to change, such as --deadline; see --help")
    with connect() as client:
        before = client.assignment(arguments["name"], arguments.get("course", ""))
        _require_same_game(client, before, arguments.pop("game", before.game))
        given = arguments.get("baselines", [])
        baselines = arguments["baselines"] = keeping_bots(given, before.settings.baselines)
        _check_files(client, baselines)
        changed = client.update_assignment(**arguments)
        if changed.final and changed.settings.deadline != before.settings.deadline:
            warn(f"The final, {changed.final}, keeps the old deadline.")
        _submit_baselines(client, changed, baselines, wait, as_json)


def _arguments(name: str | None, file: Path | None, flags: dict[str, Any]) -> dict[str, Any]:
    """A mistake in a flag is wrong usage, and one in a file is a refusal."""
    from arena.files import assignment_file
    from arena.files.house_rules import game_for_arena
    from arena.files.text import naming

    name, file = name_and_file(name, file)
    given = {k: v for k, v in (flags | {"name": name}).items() if v not in (None, (), [])}
    with as_usage():
        typed = assignment_file.seen_from(Path(), assignment_file.checked(given))
    settings = assignment_file.read_assignment_file(file) if file else {}
    with naming(file) if file else as_usage():
        arguments = assignment_file.assignment_arguments(settings | typed)
    if "game" in arguments:
        arguments["game"] = game_for_arena(arguments["game"])
    return arguments


def _require_same_game(client: "Client", assignment: "Assignment", game: "Rules | str") -> None:
    from arena.wire.terms import rules_to_wire

    if isinstance(game, str):
        is_same = fold(game) == fold(assignment.game)
    else:
        is_same = rules_to_wire(game) == client.league(assignment.league).rules
    if not is_same:
        raise Refused(f"its game, {assignment.game}, cannot change: create another assignment")


def _check_files(client: "Client", baselines: "list[Baseline]") -> None:
    """Before anything is stored, so that a misspelt path leaves no assignment half made."""
    from arena.files.uploads.archive import pack

    for baseline in baselines:
        if baseline.file:
            with about(f"the baseline {quoted(baseline.name)}"), TemporaryFile() as scratch:
                pack(baseline.file, scratch, "", *client.upload_limits())
            if problem := client.runtime().problem:
                raise Refused(problem)


def _submit_baselines(
    client: "Client", assignment: "Assignment", given: "list[Baseline]", wait: bool, as_json: bool
) -> None:
    """Upload those that are files, see whether all can play, and print the assignment."""
    pairs = list(zip(given, assignment.settings.baselines, strict=False))
    for baseline, made in pairs:
        if baseline.file:
            upload(client, baseline.file, made.bot)
    waits = wait and bool(given) and not client.runtime().problem
    for _, made in pairs:
        for version in client.versions(made.bot)[-1:]:
            if made.version not in ("", version.label):
                warn(
                    f"Marking has begun, so {made.name} stays at version {made.version}. To mark "
                    "everybody against the new one, give it another name."
                )
            elif waits:
                tried = wait_for_trial(client, version)
                if word(tried, "state") == "failed" and not as_json:
                    output = client.version(made.bot, version.hash).output
                    print_log(f"What {made.name} printed:", output)
    assignment = client.assignment(assignment.name, assignment.course)
    if as_json:
        print_json(assignment)
    else:
        print_assignment(client, assignment)
    if waits and assignment.held_up_by:
        again = command("assignment set", assignment.name, course=assignment.course)
        raise Refused(f"it is saved, but cannot be marked yet: give its baselines again to {again}")
