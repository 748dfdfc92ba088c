import json

import pytest
from typer.testing import CliRunner

from arena.cli.local.rules import app
from arena.rules import GAMES


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def words(*arguments):
    return " ".join(run(*arguments).split())


def test_list_has_every_game():
    assert "double-deck 2 pairs 80 0 auction 500" in words("list")
    assert [game["name"] for game in json.loads(run("list", "--json"))] == list(GAMES)


@pytest.mark.parametrize("name", GAMES)
def test_show_prints_each_game_from_its_data(name):
    shown = json.loads(run("show", name, "--json"))
    assert shown["target"] == GAMES[name].target
    assert f"has {shown['target']} at the end" in shown["description"]["Winning"]
    assert all(paragraph in words("show", name) for paragraph in shown["description"].values())


def test_show_prints_house_rules_and_their_name_as_text(tmp_path):
    file = tmp_path / "club.toml"
    file.write_text('base = "standard"\nname = "[red]club"\nmeld_values.run = 250')
    shown = words("show", str(file))
    assert "[red]club (house rules for standard)" in shown
    assert "run 250 1500 royal marriage 40 80" in shown


def test_meld_explains_a_hand():
    shown = words("meld", "AS TS KS QS JS 9S", "--trump", "S")
    assert shown.endswith("run AS TS KS QS JS 150 dix 9S 10 total 160")


def test_a_table_has_no_empty_line_around_it():
    assert all(map(str.strip, run("meld", "QS JD", "--trump", "S").splitlines()))


def test_meld_takes_cards_unquoted_and_another_game():
    shown = run("meld", "q♠", "jd", "--trump", "hearts", "--game", "double-deck", "--json")
    assert json.loads(shown) == {
        "points": 4,
        "melds": [{"name": "pinochle", "cards": ["QS", "JD"], "points": 4}],
    }


@pytest.mark.parametrize(
    ("hand", "trump", "message"),
    [
        ("AS XX", "S", "'XX' is not a card"),
        ("AS", "Z", "'Z' is not a suit"),
        ("AS AS AS", "S", "3 of AS, but the pack of partnership has 2"),
        ("7S", "S", "1 of 7S, but the pack of partnership has 0"),
        ("", "S", "no cards"),
    ],
)
def test_a_hand_that_cannot_be_held_is_refused(hand, trump, message):
    result = CliRunner().invoke(app, ["meld", hand, "--trump", trump], env={"COLUMNS": "200"})
    assert result.exit_code == 2
    assert message in result.stderr


def test_other_games_are_listed_and_shown(installed_games):
    assert "liars-dice Everybody rolls in secret" in words("list")
    assert "connect_four, coordinated_mp" in words("list")
    shown = words("show", "liars-dice(seats=3)")
    assert "until somebody says `liar`" in shown
    assert "sides 3 hidden information yes" in shown
    assert json.loads(run("show", "openspiel:hex", "--json"))["options"]["board_size"] == 11


def test_check_exits_with_1_only_if_the_contract_is_broken(installed_games):
    assert "kept the contract in 2 games" in words("check", "flawed", "--games", "2")
    broken = CliRunner().invoke(app, ["check", "flawed(flaw=stuck)", "--json"])
    assert broken.exit_code == 1
    assert "has no legal move" in json.loads(broken.stdout)["problem"]
