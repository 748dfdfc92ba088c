"""The cells of an xlsx file: reading them as the text that its user sees, and changing some.

openpyxl is slow to import, and so is left until there is a workbook.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any

from arena.errors import ArenaError, InvalidInput, OverLimit
from arena.limits import limits

Line = tuple[int, list[str]]
"""A row that is not empty: its number, and its cells."""

UNCALCULATED = "#UNCALCULATED!"
"""In place of a formula that was saved with no value."""

_MOST_COLUMNS, _LAST_ROW = 256, 1 << 20
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')


def read_workbook(data: bytes, name: str, most_lines: int) -> dict[str, list[Line]]:
    """The first `most_lines` of each sheet that is not hidden, by the sheet's title."""
    with _opening(name):
        parts = _unpacked(data, name)
        values, formulas = _load(data, values=True), _load(data, values=False)
        paths = {sheet.name: link.target for sheet, link in values.parser.find_sheets()}
        return {
            sheet.title: _lines(
                sheet, formulas.wb[sheet.title], parts[paths[sheet.title]], most_lines
            )
            for sheet in values.wb.worksheets
            if sheet.sheet_state == "visible"
        }


def edit_workbook(
    data: bytes, name: str, changes: Mapping[tuple[str, int, int], Decimal | str]
) -> bytes:
    """`changes` are by sheet, row number and column. Formulas stay, but lose their saved values."""
    from openpyxl import load_workbook
    from openpyxl.cell import MergedCell
    from openpyxl.worksheet.cell_range import CellRange

    with _opening(name):
        # openpyxl makes an object of every cell that is merged.
        spans = (span for part in _unpacked(data, name).values() for span in _MERGED.findall(part))
        sizes = (CellRange(span.decode()).size for span in spans)
        if sum(size["rows"] * size["columns"] for size in sizes) > _LAST_ROW:
            raise OverLimit(f"{name} has over {_LAST_ROW:,} merged cells: split them")
        book = load_workbook(io.BytesIO(data), rich_text=True)
        for (sheet, number, column), value in changes.items():
            if isinstance(cell := book[sheet].cell(number, column + 1), MergedCell):
                raise InvalidInput(f"{name} has {cell.coordinate} merged with another: split them")
            cell.value = value
        book.save(saved := io.BytesIO())
    return saved.getvalue()


def has_formulas(data: bytes, name: str) -> bool:
    with _opening(name):
        return any(map(_FORMULA.search, _unpacked(data, name).values()))


@contextmanager
def _opening(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles that it drops.
            yield
    except ArenaError:
        raise
    except Exception:  # openpyxl lets through whatever a damaged file makes it raise.
        raise InvalidInput(
            f"{name} is not an xlsx workbook, or is damaged: save it as xlsx or as CSV"
        ) from None


def _unpacked(data: bytes, name: str) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members, most = archive.infolist(), limits().workbook_bytes
        if sum(member.file_size for member in members) > most:
            raise OverLimit(
                f"{name} unpacks to more than the limit of {most:,} bytes "
                "(ARENA_MAX_WORKBOOK_BYTES): save the class list alone, or as CSV"
            )
        parts = {}
        for member in members:
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("zipfile would unpack it whole, whatever size it declares")
            with archive.open(member) as file:
                parts[member.filename] = file.read(member.file_size + 1)
    if any(b"<!ENTITY" in part.replace(b"\0", b"") for part in parts.values()):
        raise ValueError("entities can grow without end, and no spreadsheet writes them")
    return parts


def _load(data: bytes, *, values: bool) -> Any:
    """Unlike `load_workbook`, its reader tells in which part of the file each sheet is."""
    from openpyxl.reader.excel import ExcelReader

    reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)
    reader.read()
    return reader


def _lines(sheet: Any, formulas: Any, source: bytes, most: int) -> list[Line]:
    written = _rows(formulas) if _FORMULA.search(source) else None
    lines = []
    for number, row in enumerate(_rows(sheet), 1):
        cells = list(map(_text, row))
        for column, cell in enumerate(next(written) if written else ()):
            if cell.data_type == "f" and row[column].data_type == "n" and not cells[column]:
                cells[column] = UNCALCULATED
        if "".join(cells).strip():
            lines.append((number, cells))
            if len(lines) == most:
                break
    _fill_merged(lines, source)
    return lines


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs state the size wrongly.
    return (row[:_MOST_COLUMNS] for row in islice(sheet.iter_rows(), _LAST_ROW))


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case int() | float() if abs(value) >= 1e15:
            return f"{value:E}"  # A spreadsheet keeps only 15 digits of a number.
        case int() | float() if value == int(value):
            padded = re.fullmatch("0+", cell.number_format or "")
            return str(int(value)).zfill(len(padded[0]) if padded else 0)
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)


def _fill_merged(lines: list[Line], source: bytes) -> None:
    """A team's name is often one cell, merged down the rows of its members."""
    from openpyxl.utils.cell import range_boundaries

    spans = {}
    for reference in _MERGED.findall(source):
        left, top, _, bottom = (each or 0 for each in range_boundaries(reference.decode()))
        spans[top, left - 1] = bottom
    running: dict[int, tuple[int, str]] = {}
    for number, cells in lines if spans else ():
        for column, cell in enumerate(cells):
            if (number, column) in spans:
                running[column] = spans[number, column], cell
        for column, (bottom, cell) in running.items():
            if number <= bottom:
                cells.extend([""] * (column + 1 - len(cells)))
                cells[column] = cell
