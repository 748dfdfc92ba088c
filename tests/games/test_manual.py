"""The page on a game of one's own, followed as it stands."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/games.md").read_text("utf-8").partition("## A game of your own")[2]
FILES = {"liars_dice.py": "python", "pyproject.toml": "toml"}


def block(language):
    [text] = re.findall(rf"(?ms)^```{language}\n(.*?)^```$", PAGE)
    return text


def test_the_page_shows_the_example():
    for name, language in FILES.items():
        assert block(language) == (ROOT / "examples/liars_dice" / name).read_text("utf-8")


@pytest.mark.long
def test_its_files_and_commands_make_a_game_that_plays(tmp_path):
    (folder := tmp_path / "game").mkdir()
    for name, language in FILES.items():
        (folder / name).write_text(block(language))
    site, said = tmp_path / "site", ""
    for program, *arguments in map(shlex.split, block("sh").splitlines()):
        if program == "pip":  # Into a folder of the test's, and with no network.
            arguments += ["--target", site, "--no-build-isolation", "--no-index"]
        said += subprocess.run(
            [sys.executable, "-P", "-m", program, *arguments],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(site)},
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout
    assert "liars-dice(dice=1,seats=5) kept the contract in 200 games" in said
    assert "10 games" in said.rpartition("dice.json")[2]
