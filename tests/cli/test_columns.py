"""The layout of every command's tables."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.cli.output import lay_out


def shown(headers, rows, width=200, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    console = Console(file=file, soft_wrap=True)
    console.print(lay_out(console, headers, rows, width))
    file.seek(0)
    return file.read()


@pytest.mark.parametrize(
    "rows",
    [
        [],
        [("ada", 1, "x"), ("機械 2", 12345678, "")],
        [("[bold]a[/] :smile:", 0, "two\nlines"), ("é", "", "a\rb\x08")],
        [("a short row",)],
    ],
)
def test_a_table_that_fits_is_as_rich_would_draw_it(rows):
    table = Table("Bot", "Games", "Note", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.columns[1].justify = "right"
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    console = Console(file=io.StringIO(), width=200)
    console.print(table)
    assert shown(["Bot", ">Games", "Note"], rows) == console.file.getvalue()


def test_only_the_widest_column_is_folded_and_at_a_space_if_it_has_one():
    lines = shown([">N", "Bot", "Note"], [(1, "ada", "plays every game")], width=21).splitlines()
    assert [line.rstrip() for line in lines[2:]] == ["1   ada   plays every", "          game"]


@given(st.text("ab 機", max_size=40), st.text("xy ", max_size=40), st.integers(7, 60))
def test_a_folded_table_keeps_within_its_width_and_loses_nothing(first, second, width):
    text = shown(["1", ">2"], [(first, second)], width)
    assert max(map(cell_len, text.splitlines())) <= width
    for cell, letters in ((first, "ab機"), (second, "xy")):
        assert [char for char in text if char in letters] == list(cell.replace(" ", ""))


def test_the_rule_is_plain_where_the_output_is_not_unicode():
    assert shown(["Bot"], [("ada",)], encoding="ascii") == "Bot\n---\nada\n"
