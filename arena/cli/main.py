"""The command's start, and the one place where an error becomes a line and an exit status."""

import io
import sys
from typing import Annotated

import typer

from arena.cli.help import notify
from arena.cli.tree import Root
from arena.errors import ArenaError
from arena.process import configure_grpc

app = typer.Typer(
    cls=Root,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        print(metadata.version("pinochle-arena"))
        raise typer.Exit


@app.callback()
def _arena(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Pinochle Arena: tournaments for bots. `arena COMMAND --help` tells more of each command.

    Example: arena play random greedy

    Example: arena up
    """


def main() -> None:
    configure_grpc(GRPC_VERBOSITY="NONE")  # A command says itself what has gone wrong.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name may be in any script.
    try:
        app(prog_name="arena")
    except ArenaError as error:
        notify(f"arena: {error}", "red")
        sys.exit(1)
