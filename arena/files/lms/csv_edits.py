"""Changing some cells of a CSV file, and no other byte."""

import re
from collections.abc import Mapping

from arena.files.text import decoded

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")


def edit_text(data: bytes, delimiter: str, changes: Mapping[int, tuple[int, str]]) -> bytes:
    """`changes` has a column and its new text for each row, as `sheets` numbers them.

    The `csv` module would write every row in its own style, so the cells are cut out in place.
    """
    text, mark = decoded(data) or "", re.escape(delimiter)
    cells = re.compile(rf'( *)(?:("(?:[^"]|"")*+")|)([^{mark}\r\n]*)({mark}|\r{{0,2}}\n|\r|\Z)')
    pieces, number, column = [], 1, 0
    for found in cells.finditer(text):
        space, in_quotes, bare, end = found.groups("")
        cell, (wanted, value) = in_quotes + bare, changes.get(number, (-1, ""))
        if column == wanted:
            cell = _written(value, delimiter, bool(in_quotes))
        elif column < wanted and end != delimiter:  # The row stops short of it.
            cell += delimiter * (wanted - column) + _written(value, delimiter, bool(in_quotes))
        pieces += [space, cell, end]
        number, column = (number, column + 1) if end == delimiter else (number + 1, 0)
    # Around the text there may be a byte-order mark and an end-of-file mark.
    encoding = next(each for each in _ENCODINGS if text.encode(each, "replace") in data)
    return data.replace(text.encode(encoding), "".join(pieces).encode(encoding), 1)


def _written(value: str, delimiter: str, in_quotes: bool) -> str:
    return f'"{value}"' if in_quotes or delimiter in value else value
