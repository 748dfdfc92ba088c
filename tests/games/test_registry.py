import msgspec
import pytest

from arena.errors import InvalidInput
from arena.games import Game, GameError, find_game
from arena.games.registry import declared_games, other_games, plays, read_rules
from arena.games.rules import Rules
from arena.rules import GAMES
from arena.wire.terms import rules_from_wire, rules_to_wire

pytestmark = pytest.mark.usefixtures("installed_games")


def test_a_game_has_one_name_however_its_options_are_typed():
    names = ["liars-dice(seats=3,dice=5)", " Liars-Dice( dice = 5, seats=3 ) "]
    assert {find_game(name) for name in names} == {find_game("liars-dice(dice=5,seats=3)")}
    assert find_game("liars-dice(dice=3)").name == "liars-dice"
    assert find_game(names[0]).sides == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("liars-dise", "did you mean 'liars-dice'"),
        ("liars-dice(dise=2)", "has no option 'dise'; did you mean 'dice'"),
        ("liars-dice(dice=many)", "dice takes a value like 3"),
        ("liars-dice(seats=1)", "a game has 2 to 16 seats"),
        ("liars-dice(dice=2", r"write liars-dice or liars-dice\(OPTION"),
    ],
)
def test_a_wrong_name_is_refused_with_the_reason(name, message):
    with pytest.raises(InvalidInput, match=message):
        find_game(name)


@pytest.mark.parametrize("value", ["nan", "inf", "-Infinity", "1e999"])
def test_an_option_takes_no_number_that_json_cannot_store(value):
    staked = type("Staked", (Game,), {"options": {"stake": 0.5}})
    assert staked.spec_of("staked", "staked(stake=1e3)").options == {"stake": 1000}
    with pytest.raises(InvalidInput, match=rf"stake takes a value like 0\.5, not '{value}'"):
        staked.spec_of("staked", f"staked(stake={value})")


def test_a_package_that_cannot_be_loaded_harms_no_other():
    with pytest.raises(GameError, match="unloadable cannot be loaded: ModuleNotFoundError"):
        find_game("unloadable")
    assert other_games()["liars-dice"].startswith("Everybody rolls in secret")


@pytest.mark.parametrize("name", ["standard", "liars-dice(seats=4)", "openspiel:go(komi=6)"])
def test_rules_are_the_same_after_the_store_and_the_wire(name):
    rules = find_game(name)
    stored = msgspec.json.encode(rules)
    assert msgspec.json.decode(stored, type=Rules, dec_hook=read_rules) == rules
    assert msgspec.json.encode(rules_from_wire(rules_to_wire(rules))) == stored


@pytest.mark.parametrize(
    ("declared", "played"),
    [
        ([], {"standard"}),
        (["standard"], {"standard"}),
        (["Liars-Dice(dice=2)"], {"liars-dice"}),
        (["openspiel:*"], {"openspiel:hex"}),
        (["openspiel:y"], set()),
        (["*"], {"standard", "liars-dice", "openspiel:hex"}),
    ],
)
def test_a_bot_plays_only_what_it_asked_for(declared, played):
    games = map(find_game, ("standard", "liars-dice(seats=3)", "openspiel:hex(board_size=5)"))
    assert {rules.base for rules in games if plays(declared_games(declared), rules)} == played


def test_declared_games_are_in_one_order():
    assert declared_games(["liars-dice", *reversed(GAMES)]) == (*GAMES, "liars-dice")
