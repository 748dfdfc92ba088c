"""The command's tree, and the one place where an error becomes a line and an exit status."""

import io
import os
import sys
from importlib import metadata
from typing import Annotated

import typer

from arena.cli import (
    backup,
    bot,
    bot_run,
    check,
    compare,
    doctor,
    export,
    ladder,
    league,
    login,
    match,
    new,
    owner,
    play,
    replay,
    roster,
    rules,
    runtime,
    season,
    season_create,
    season_export,
    status,
    token,
    up,
    uploads,
    verify,
)
from arena.cli.output import err
from arena.errors import ArenaError

app = typer.Typer(
    name="arena",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

bots = typer.Typer()
bots.add_typer(bot.app)
bots.add_typer(bot_run.app)
bots.add_typer(uploads.app)

seasons = typer.Typer()
seasons.add_typer(season_create.app)
seasons.add_typer(season.app)
seasons.add_typer(season_export.app)

for commands in (
    *(up, ladder, status, doctor, backup),
    *(new, check, play, compare, replay, verify, export, login, runtime),
):
    app.add_typer(commands.app)
for name, group, summary in (
    ("bot", bots, "Register bots, run them, and upload them."),
    ("owner", owner.app, "Say who may enter bots."),
    ("roster", roster.app, "Import a class list, and erase a person."),
    ("token", token.app, "Make, rotate and revoke tokens."),
    ("league", league.app, "Create leagues, and say who plays in them."),
    ("season", seasons, "Start seasons, and follow them."),
    ("match", match.app, "Look at matches, and fetch their records."),
    ("rules", rules.app, "Read the rules, and score a hand."),
):
    app.add_typer(group, name=name, help=summary, no_args_is_help=True)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(metadata.version("pinochle-arena"))
        raise typer.Exit


@app.callback()
def _arena(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Pinochle Arena: tournaments for bots. Start with `arena up`."""


def main() -> None:
    # gRPC's C core otherwise reports on standard error every connection that it loses.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # A bot may fork, and gRPC would then start up again in each child, and at times abort it.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name may be in any script.
    try:
        app()
    except ArenaError as error:
        err.print(f"arena: {error}", style="red")
        sys.exit(1)
