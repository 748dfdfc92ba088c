from dataclasses import replace

import pytest

from arena.rules import GAMES

pytestmark = pytest.mark.long

CUP = """
name = "Spring cup"
league = "short"
bots = ["ada", "bob", "cy"]
format = "knockout"
extra_matches = 0
games = 4
"""


@pytest.fixture(scope="module", autouse=True)
def bots(service):
    for name in ("ada", "bob", "cy"):
        service.start_bot(name)
    rules = replace(GAMES["partnership"], name="short", max_deals=1)
    service.client.create_league("short", rules, move_time=30)
    service.client.join_league("short", ["ada", "bob", "cy"])


@pytest.fixture
def cup(tmp_path):
    (tmp_path / "cup.toml").write_text(CUP)
    return tmp_path / "cup.toml"


def test_a_file_makes_a_season_and_a_flag_overrides_it(terminal, cup):
    season = terminal.json("season", "create", cup, "--games", 1, "--wait")
    assert (season["name"], season["state"], season["games"]) == ("Spring cup", "finished", 1)
    assert (season["played"], season["set_aside"]) == (2, 0)
    first, final = season["stages"][0]["bracket"]
    assert (first["ties"][0]["winner"], first["ties"][0]["decided_by"]) == ("ada", "bye")
    assert final["ties"][0]["winner"] == season["standings"][0]["bot"]


def test_a_dry_run_shows_the_fixtures_and_stores_nothing(terminal, service, cup):
    line = ("season", "create", "dry", "--file", cup, "--dry-run")
    status, out, err = terminal.run(*line, "--deadline", "14 March 2130 5pm +02:00", "--admit=any")
    assert status == 0
    for part in ("Knockout: 3 bots, 2 fixtures", "2130-03-14 15:00 UTC", "Likely: ", " Elo "):
        assert part in out
    assert ["both seats" in notice for notice in err.splitlines()] == [True]
    (first,) = terminal.json(*line)["plan"]["first"]
    assert sorted(first["bots"]) == ["bob", "cy"]
    assert "dry" not in [season.name for season in service.client.seasons()]


def test_there_is_no_notice_when_only_uploads_play(terminal):
    line = ("season", "create", "dry", "--dry-run", "--deadline", "2130-03-14 17:00 UTC")
    assert terminal.run(*line)[::2] == (0, "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "no name"),
        ("new --format swis", "'swiss'"),
        ("new --rounds 3", "rounds is for"),
        ("new --cycles 0", "1 or more"),
        ("new --games 0", "1 or more"),
        ("new --deadline 2130-03-14T17:00", "no time zone"),
        ("new --dry-run --wait", "no end"),
    ],
)
def test_a_mistake_in_a_flag_is_wrong_usage(terminal, line, cause):
    status, out, err = terminal.run("season", "create", *line.split())
    assert (status, out) == (2, "")
    assert cause in err


def test_a_mistake_in_a_file_is_refused_by_its_name(terminal, cup):
    cup.write_text(CUP + "rounds = 3")
    assert "cup.toml': rounds is for" in terminal.refusal("season", "create", cup)
