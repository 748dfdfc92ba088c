import json

import pytest

from tests.waiting import eventually

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def season(service):
    """It is never played, as its bots never come. Returns a token of one of them."""
    tokens = [service.client.register(name).token for name in ("ada", "bea")]
    service.client.create_season("a/b", ["ada", "bea"])
    eventually(lambda: list(service.client.matches("a/b")), "its fixture")
    return tokens[0]


def test_standings_go_to_standard_output_or_a_file_and_replace_no_other(terminal, season, tmp_path):
    status, printed, notice = terminal.run("season", "export", "a/b", token=season)
    assert (status, notice) == (0, "a/b is playing, and has not finished.\n")
    assert printed.startswith('\ufeff"place","bot"')
    for name in ("s.csv", "s.json") * 2:
        terminal.text("season", "export", "a/b", "-o", tmp_path / name)
    assert (tmp_path / "s.csv").read_bytes().decode() == printed
    assert json.loads((tmp_path / "s.json").read_text()) == terminal.json("season", "export", "a/b")
    for option in ("--grades", "--sources", "--archive"):
        refusal = terminal.refusal("season", "export", "a/b", option, "-o", tmp_path / "s.csv")
        assert "is already there" in refusal


def test_grades_and_sources_are_the_organisers(terminal, season, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for option in ("--grades", "--sources"):
        refusal = terminal.refusal("season", "export", "a/b", option, token=season)
        assert "only the organiser" in refusal
    assert not list(tmp_path.iterdir())
    for _ in range(2):
        saved = terminal.json("season", "export", "a/b", "--archive", token=season)
        assert terminal.json("season", "export", "a/b", "--sources")["file"] == "a-b-sources.zip"
    checked = terminal.json("verify", "a-b-archive.jsonl.gz", "--digest", saved["digest"])
    assert (checked["season"], checked["state"], checked["games"]) == ("a/b", "playing", 0)


@pytest.mark.parametrize(
    "options", ["--grades --archive", "--baselines ada", "--archive -o -", "-o grades.xlsx"]
)
def test_options_that_make_no_sense_are_wrong_usage(terminal, options):
    assert terminal.run("season", "export", "a/b", *options.split())[0] == 2
