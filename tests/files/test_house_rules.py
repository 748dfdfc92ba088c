import re
from dataclasses import replace
from pathlib import Path

import pytest

from arena.errors import InvalidInput, NotFound
from arena.files.house_rules import OPTIONS, load_rules
from arena.rules import GAMES

MANUAL = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
BASE = 'base = "partnership"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, name="club.toml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return load_rules(str(tmp_path / name))

    return load


def test_a_built_in_game_is_found_by_name_in_any_case():
    assert load_rules(" Double-Deck") is GAMES["double-deck"]


@pytest.mark.parametrize(
    ("name", "hint"), [("partnersip", "did you mean 'partnership'"), ("x.toml", "the games are")]
)
def test_an_unknown_game_gets_a_hint(name, hint):
    with pytest.raises(NotFound, match=hint):
        load_rules(name)


def test_house_rules_are_the_base_game_with_the_changes(load):
    base = GAMES["partnership"]
    rules = load(
        f"{BASE}target = 1000\nmin_bid = 200\nmay_concede = true\n"
        "[meld_values]\nrun = 250\npinochle = [50, 500]\njacks_around = [40]\ndix = 0\n"
        "[card_values]\nace = 11\n"
    )
    assert rules == replace(
        base,
        name="club",
        target=1000,
        min_bid=200,
        may_concede=True,
        meld_values=replace(
            base.meld_values, run=(250, 1500), pinochle=(50, 500), jacks_around=(40,), dix=0
        ),
        card_values=replace(base.card_values, ace=11),
    )
    assert rules.deal_points == 258


def test_keys_may_be_in_any_case_and_numbers_in_quotes(load):
    plain = (
        f'{BASE}name = "1000"\ntarget = 1000\nmin_bid = 200\n'
        "[meld_values]\nrun = 250\npinochle = [50, 500]\n[card_values]\nlast_trick = 20\n"
    )
    typed = (
        'BASE = "partnership"\nName = "1000"\nTarget = "1000"\nMin-Bid = " 200"\n'
        '["Meld values"]\nRun = "250"\nPinochle = ["50", 500]\n[CARD_VALUES]\n"Last trick" = "20"\n'
    )
    assert load(typed) == load(plain)
    assert (load(typed).name, load(typed).target) == ("1000", 1000)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_pasted_from_a_page_and_saved_on_windows_is_the_same(load, encoding):
    text = f'{BASE}name = "Café club"\n'
    pasted = text.replace(" ", "\xa0").replace("\n", "\r\n")
    assert load(pasted, encoding=encoding) == load(text)


@pytest.mark.parametrize("file", ["standard.toml", "a, b.toml", "x" * 50])
def test_a_file_whose_name_will_not_do_is_named_after_its_base(load, file):
    assert load(BASE, file).name == "house partnership"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", 'as in base = "partnership"'),
        ('base = "standart"', "did you mean 'standard'"),
        (BASE + "taget = 900", "no option 'taget'; did you mean 'target'"),
        (BASE + "Min-Bids = 200", "did you mean 'min_bid'"),
        (BASE + "target = 900\nTarget = 800", "target is set twice"),
        (BASE + "[meld_values]\nrun = 200\nRUN = 250", "run is set twice"),
        (BASE + "Seats = 3", "cannot be changed"),
        (BASE + "pinochle = 50", "did you mean 'meld_values.pinochle'"),
        (BASE + "[melds]\nrun = 1", "did you mean 'meld_values'"),
        (BASE + "[meld_values]\npinocle = 50", "did you mean 'pinochle'"),
        (BASE + "[meld_values]\ntarget = 900", "move it above"),
        (BASE + "card_values = 5", "must be a table"),
        (BASE + 'heading = "Always"', "did you mean 'always'"),
        (BASE + 'target = "9oo"', "whole number from 1 to 1,000,000, not the text '9oo'"),
        (BASE + "target = 1.500", "not 1.5"),
        (BASE + 'may_concede = "no"', "must be true or false"),
        (BASE + "may_concede = yes", "line 2, 'may_concede = yes', is not TOML"),
        (BASE + "target = 1\ntarget = 2\n", "set twice"),
        (BASE + "[meld_values]\nrun = []", "not an empty list"),
        (BASE + "[meld_values]\ndix = [10, 20]", "dix must be a whole number"),
        (BASE + "[meld_values]\npinochle = 200", "less than the 400 that they make apart"),
        (BASE + "seats = 3", "cannot be changed"),
        (BASE + "min_bid = 255", "multiple of 10"),
        (BASE + "free_dix = false", "means nothing in partnership, which has no talon"),
        (BASE + 'name = "Standard"', "is a built-in game"),
        (BASE + "name = 7", "must be text"),
        pytest.param(BASE + "target = " + "9" * 5000, "far too long", id="long"),
        pytest.param(BASE + "target = " + "[" * 5000, "deeply nested", id="deep"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_file_and_the_cause(load, text, message):
    with pytest.raises(InvalidInput, match=re.escape(message)) as refusal:
        load(text)
    assert "club.toml" in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_the_manual_has_every_option_and_its_examples_load(load):
    assert [option for option in OPTIONS if f"`{option}`" not in MANUAL] == []
    examples = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    assert [load(example).base for example in examples] == ["standard", "two-handed"]
