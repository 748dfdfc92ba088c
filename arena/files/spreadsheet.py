"""Writing CSV that a spreadsheet shows as it is, and never runs."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

Cell = str | int | float | None
Row = dict[str, Any]
"""By column."""

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_bytes(headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """Numbers stay numbers, None is an empty cell, and text that could be a formula gets a `'`.

    All text is quoted, or a spreadsheet that splits at semicolons could find a formula inside it.
    Without the byte-order mark, Excel would not read the file as UTF-8.
    """
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_harmless, row) for row in (headers, *rows))
    return text.getvalue().encode("utf-8-sig")


def rows_csv(columns: Sequence[str], rows: Iterable[Row]) -> bytes:
    return csv_bytes(columns, [[row[column] for column in columns] for row in rows])


def _harmless(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    start = unicodedata.normalize("NFKC", cell).lstrip()
    return f"'{cell}" if start.startswith(_FORMULA_STARTS) or cell[:1] in ("\t", "\r") else cell
