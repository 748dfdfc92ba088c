"""What the commands share in reading a command line, and in suggesting one."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli import completion
from arena.errors import InvalidInput

if TYPE_CHECKING:
    from arena.client import Client
    from arena.wire.endpoint import Endpoint


def given_name(text: str) -> str:
    """Refuse an empty name, as from a script's unset variable: the service would use a default."""
    if text == "":
        raise typer.BadParameter("no name was given")
    return text


INTERRUPTED = 130
"""The exit status after Ctrl-C."""

BOT_HELP = (
    "A sample's name, a source file, a folder, file.py:Class, module:Class, pipe:COMMAND or "
    "exec:COMMAND. Add ?NAME=VALUE,NAME=VALUE to set parameters."
)
GAME_HELP = "A game, such as standard or openspiel:chess, or a file of house rules."

Bot = Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP, autocompletion=completion.bots)]
Game = Annotated[
    str, typer.Option(metavar="GAME_OR_FILE", help=GAME_HELP, autocompletion=completion.games)
]
GameArgument = Annotated[
    str, typer.Argument(metavar="GAME_OR_FILE", help=GAME_HELP, autocompletion=completion.games)
]
NewName = Annotated[str, typer.Argument(metavar="NAME", help="Up to 40 characters, no comma.")]
League = Annotated[
    str, typer.Option("--league", metavar="LEAGUE", callback=given_name, help="The league.")
]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It is published.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what would be done, and change nothing.")
]
SettingsFile = Annotated[
    Path | None,
    typer.Option("--file", metavar="FILE", help="A TOML file of settings. Flags override it."),
]


def course_option(help: str) -> Any:
    return typer.Option("--course", metavar="COURSE", callback=given_name, help=help)


Course = Annotated[str | None, course_option("The course, if several could be meant.")]
Who = Annotated[
    str, typer.Argument(metavar="WHO", help="An e-mail address, a student id, or a name.")
]


def confirm(question: str, *, unless: bool) -> None:
    if not unless:
        typer.confirm(question, abort=True, err=True)


def connect(endpoint: "Endpoint | None" = None) -> "Client":
    """A client. gRPC is loaded only now, so that `--help` need not wait for it."""
    from arena.client import Client

    return Client(endpoint)


def duration_option(help: str, default: str) -> Any:
    return typer.Option(parser=read_duration, metavar="TIME", help=help, show_default=default)


def game_option(help: str, default: str) -> Any:
    return typer.Option(
        metavar="GAME_OR_FILE", help=help, show_default=default, autocompletion=completion.games
    )


def output_option(help: str, default: str | bool = False) -> Any:
    return typer.Option(
        "--output", "-o", metavar="FILE", readable=False, help=help, show_default=default
    )


def panel_option(panel: str, metavar: str, help: str, default: str | bool = False) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=default, rich_help_panel=panel)


def name_and_file(name: str | None, file: Path | None) -> tuple[str | None, Path | None]:
    """A file of settings may be given in place of the name."""
    if name and not file and name.lower().endswith(".toml"):
        return None, Path(name)
    return name, file


def refuse_workbook(output: Path | None) -> None:
    if output and output.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise typer.BadParameter("a spreadsheet opens a .csv: name it so", param_hint="--output")


def read_duration(text: str) -> float:
    """In seconds, which is also the unit of a bare number."""
    from arena.files.times import read_seconds

    with as_usage():
        return read_seconds(text)


def read_moment(text: str) -> datetime:
    from arena.files import times

    with as_usage():
        return times.read_moment(text)


def read_deadline(text: str) -> datetime:
    from arena.files import times

    with as_usage():
        return times.read_deadline(text)


@contextmanager
def as_usage() -> Iterator[None]:
    """For checks of what was typed, and of nothing else: a failure is wrong usage, status 2."""
    try:
        yield
    except InvalidInput as error:
        raise typer.BadParameter(str(error)) from None


def read_names(words: Iterable[str] | None, option: str) -> list[str]:
    """Names separated by commas. An empty list is refused: the service would read "all"."""
    if words is None:
        return []
    names = [name for word in words for part in word.split(",") if (name := part.strip())]
    if not names:
        raise typer.BadParameter("no name was given", param_hint=option)
    return names


def command(
    words: str, *arguments: str, variables: Mapping[str, str] | None = None, **options: str
) -> str:
    """An `arena` command to paste into a shell. All but its `words` may be somebody's text."""
    assignment = "$env:{}={};" if sys.platform == "win32" else "{}={}"
    line = [assignment.format(name, quote(value)) for name, value in (variables or {}).items()]
    line += ["arena", words, *(flag(name, value) for name, value in options.items())]
    if any(argument.startswith("-") for argument in arguments):
        line.append("--")
    return " ".join([*line, *map(quote, arguments)])


def flag(name: str, value: str) -> str:
    return f"--{name} {quote(value)}"


def quote(text: str) -> str:
    """As one word for this machine's shell."""
    return _quote_for_powershell(text) if sys.platform == "win32" else shlex.quote(text)


def _quote_for_powershell(text: str) -> str:
    # PowerShell takes the typographic single quotes for the plain one.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
