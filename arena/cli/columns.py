"""Setting rows in columns. rich's own `Table` takes a millisecond a row, too long for a roster."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

_GAP = "   "
_HEADER = Style(bold=True)


def lay_out(
    console: Console, headers: Sequence[str], rows: Iterable[Sequence[object]], width: int
) -> Segments:
    """The widest columns are folded, if need be. A header's leading `>` sets its column right."""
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
