import subprocess
import sys

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st

from arena.cli.options import command, read_duration, read_names
from arena.words import duration


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("1", 1), ("0.5", 0.5), (".5s", 0.5), ("250ms", 0.25), ("5m", 300), (" 2 H ", 7200), ("0", 0)],
)
def test_a_time_is_in_seconds_unless_it_has_a_unit(text, seconds):
    assert read_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "-1", "nan", "inf", "1e3", "0,5", "5 days", "ms", "1m30s"])
def test_anything_else_is_wrong_usage(text):
    with pytest.raises(typer.BadParameter, match="is not a time"):
        read_duration(text)


@given(st.integers(0, 5000), st.sampled_from([1, 1000, 60_000]))
def test_a_time_can_be_typed_as_it_is_printed(number, unit):
    assert round(read_duration(duration(number * unit)) * 1000) == number * unit


def test_names_are_parted_by_commas_and_keep_their_inner_spaces():
    assert read_names(["ada, deep blue,", "cy"], "--bots") == ["ada", "deep blue", "cy"]


@pytest.mark.parametrize("text", ["", " , "])
def test_an_empty_list_of_names_is_not_taken_for_all(text):
    with pytest.raises(typer.BadParameter):
        read_names([text], "--bots")


@pytest.mark.parametrize("name", ["it's $HOME", "[red]x[/]", "a; b `c` *", "ピノクル"])
def test_a_shell_reads_a_suggested_command_back_word_for_word(name):
    line = command("season show", name, variables={"NAME": name}, league=name)
    script = f'arena() {{ printf "%s\\n" "$NAME" "$@"; }}; {line}'
    words = subprocess.check_output(["sh", "-c", script], encoding="utf-8").splitlines()
    assert words == [name, "season", "show", "--league", name, name]


def test_a_name_that_looks_like_an_option_comes_after_two_dashes():
    assert command("season show --wait", "--x") == "arena season show --wait -- --x"


def test_on_windows_a_command_is_for_powershell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    line = command("league join", "it's", variables={"ARENA_TOKEN": "t"})
    assert line == "$env:ARENA_TOKEN='t'; arena league join 'it''s'"
