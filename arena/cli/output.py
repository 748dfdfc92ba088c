"""How every command prints: tables for people, one JSON value for programs."""

import json
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from arena.errors import harmless

if TYPE_CHECKING:
    from google.protobuf.message import Message
    from rich.progress import Progress, ProgressColumn

Rows = Iterable[Sequence[object]]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value, and nothing else.")]

# Names are users' text, so nothing that is printed is read as markup or as an emoji's code.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
"""For a command's result."""
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)
"""For progress, notices and errors."""

_GAP = "   "
_HEADER = Style(bold=True)


def print_json(value: object) -> None:
    """It may be a message of the protocol, or hold some."""
    print(json.dumps(value, indent=2, allow_nan=False, default=_plain), flush=True)


def print_result(value: object, line: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        out.print(line)


def print_list(
    messages: Sequence[object],
    headers: Sequence[str],
    rows: Rows,
    if_none: str,
    as_json: bool,
    optional: Collection[str] = (),
) -> None:
    if messages and not as_json:
        print_table(headers, rows, optional=optional)
    else:
        print_result(messages, if_none, as_json)


def print_table(
    headers: Sequence[str], rows: Rows, title: str = "", optional: Collection[str] = ()
) -> None:
    """Print rows under their headers. A header that starts with `>` has its column set right.

    The columns under the `optional` headers are left out if they are empty.
    """
    if optional:
        columns = zip(headers, *rows, strict=True)
        shown = [column for column in columns if column[0] not in optional or any(column[1:])]
        headers, *rows = zip(*shown, strict=True)
    if title:
        out.print(title, style="bold")
    # Down a pipe there is no edge to fold at, and a folded name would be lost to grep.
    out.print(lay_out(out, headers, rows, out.width if out.is_terminal else sys.maxsize))


def print_fields(fields: Iterable[tuple[str, object]], width: int, indent: str = "") -> None:
    """A line for each label and value, with the labels padded to `width`."""
    for label, value in fields:
        out.print(f"{indent}{label:<{width}} {value}")


def print_token(introduction: str, token: str) -> None:
    out.print(f"{introduction}\n")
    out.print(f"  {token}\n", style="bold")


def warn(text: str) -> None:
    err.print(text, style="yellow")


def progress_line(*columns: "ProgressColumn") -> "Progress":
    """A task's description and these columns. It is shown only in a terminal, until it ends."""
    from rich.progress import Progress, TextColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        *columns,
        console=err,
        transient=True,
        redirect_stdout=False,
        disable=not err.is_terminal,
    )


def progress_bar(*more: "ProgressColumn") -> "Progress":
    """A `progress_line` that counts things done."""
    from rich.progress import BarColumn, MofNCompleteColumn

    return progress_line(BarColumn(), MofNCompleteColumn(), *more)


def print_log(title: str, text: str) -> None:
    """Indented, so that no line of a bot's can pass for one of ours."""
    out.print(title, style="bold")
    for line in text.rstrip().splitlines():
        out.print(f"  {harmless(line.expandtabs())}")


def lay_out(console: Console, headers: Sequence[str], rows: Rows, width: int) -> Segments:
    """The widest columns are folded, if need be.

    rich's own `Table` takes a millisecond a row, which is too long for a class list.
    """
    right = [header.startswith(">") for header in headers]
    table = [
        [_lines_of(cell) for _, cell in zip_longest(headers, row, fillvalue="")]
        for row in ([header.removeprefix(">") for header in headers], *rows)
    ]
    wanted = [
        max(cell_len(line) for cell in column for line in cell)
        for column in zip(*table, strict=True)
    ]
    gaps = len(_GAP) * (len(headers) - 1)
    widths = _narrowed(wanted, width - gaps)

    def lines(row: Sequence[list[str]]) -> Iterator[str]:
        cells = [_folded(console, cell, most) for cell, most in zip(row, widths, strict=True)]
        for texts in zip_longest(*cells, fillvalue=""):
            yield _GAP.join(map(_padded, texts, widths, right))

    head, *body = table
    rule = ("-" if console.options.ascii_only else "─") * (sum(widths) + gaps)
    segments = [Segment(line, _HEADER) for line in lines(head)]
    segments.append(Segment(rule))
    segments += [Segment(line) for row in body for line in lines(row)]
    return Segments(segments, new_lines=True)


def _plain(message: "Message") -> object:
    from arena.wire.plain import plain

    return plain(message)


def _lines_of(cell: object) -> list[str]:
    if (text := str(cell)).isprintable():
        return [text]
    return Text(text).plain.expandtabs().split("\n")  # `Text` drops what would move the cursor.


def _narrowed(widths: Sequence[int], room: int) -> list[int]:
    narrowed = list(widths)
    # Below two cells, a wide character would not fit.
    while sum(narrowed) > room and (widest := max(narrowed)) > 2:
        narrowed[narrowed.index(widest)] -= 1
    return narrowed


def _folded(console: Console, lines: list[str], width: int) -> list[str]:
    if all(cell_len(line) <= width for line in lines):
        return lines
    wrapped = Text("\n".join(lines)).wrap(console, width, overflow="fold")
    return [line.plain.rstrip() for line in wrapped]


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if right else text + padding


def word(message: "Message", field: str) -> str:
    """The value of an enum as people say it, such as `set aside`."""
    from arena.wire.choices import words_of

    enum: Any = message.DESCRIPTOR.fields_by_name[field].enum_type
    return words_of(enum).get(getattr(message, field), "unspecified").replace("_", " ")
