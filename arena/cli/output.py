"""How every command prints: tables for people, one JSON value for programs."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from arena.cli.columns import lay_out

if TYPE_CHECKING:
    from google.protobuf.message import Message
    from rich.progress import Progress, ProgressColumn

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value, and nothing else.")]

# Names are users' text, so nothing that is printed is read as markup or as an emoji's code.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
"""For a command's result."""
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)
"""For progress, notices and errors."""


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False), flush=True)


def print_message(message: "Message") -> None:
    from arena.wire.plain import plain

    print_json(plain(message))


def print_messages(messages: Iterable["Message"]) -> None:
    from arena.wire.plain import plain

    print_json([plain(message) for message in messages])


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print rows under their headers. A header that starts with `>` has its column set right."""
    if title:
        out.print(title, style="bold")
    # Down a pipe there is no edge to fold at, and a folded name would be lost to grep.
    out.print(lay_out(out, headers, rows, out.width if out.is_terminal else sys.maxsize))


def progress_line(*columns: "ProgressColumn") -> "Progress":
    """A task's description and these columns. Only a terminal is shown it, and for a while."""
    from rich.progress import Progress, TextColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        *columns,
        console=err,
        transient=True,
        redirect_stdout=False,
        disable=not err.is_terminal,
    )


def print_log(title: str, text: str) -> None:
    """Set in, so that no line of a bot's can pass for one of ours."""
    from arena.sdk.failures import harmless

    out.print(title, style="bold")
    for line in text.rstrip().splitlines():
        out.print(f"  {harmless(line.expandtabs())}")
