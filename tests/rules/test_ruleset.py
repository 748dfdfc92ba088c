from dataclasses import fields, replace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import InvalidInput
from arena.rules import GAMES, CardValues, Game, Ruleset
from arena.rules.describe import describe
from tests.rules.house import house_rules
from tests.rules.positions import house, play_out

MELDS = GAMES["partnership"].meld_values


def test_the_seven_games():
    summary = {
        name: (r.seats, r.sides, len(r.pack), r.talon_size, r.heading, r.deal_points, r.target)
        for name, r in GAMES.items()
    }
    assert summary == {
        "partnership": (4, 2, 48, 0, "never", 250, 1500),
        "standard": (4, 2, 48, 0, "always", 250, 1500),
        "double-deck": (4, 2, 80, 0, "always", 50, 500),
        "two-handed": (2, 2, 48, 24, "never", 250, 1000),
        "single-pack": (2, 2, 32, 16, "never", 130, 500),
        "three-handed": (3, 3, 48, 0, "always", 250, 1000),
        "four-handed": (4, 2, 48, 0, "always", 250, 1000),
    }
    assert all(rules.name == rules.base for rules in GAMES.values())


@given(house_rules())
def test_a_ruleset_is_plain_data_that_survives_being_stored(rules):
    again = msgspec.json.decode(msgspec.json.encode(rules), type=Ruleset)
    assert (again, hash(again)) == (rules, hash(rules))


@pytest.mark.parametrize(
    ("game", "changes", "reason"),
    [
        ("partnership", {"target": 0}, "target must be a whole number from 1"),
        ("partnership", {"target": 2**31}, "to 1,000,000"),
        ("partnership", {"target": True}, "not true"),
        ("partnership", {"max_deals": 10**5000}, "not a huge number"),
        ("partnership", {"name": "a,b"}, "comma"),
        ("partnership", {"heading": "allways"}, "did you mean 'always'"),
        ("partnership", {"min_bid": 255}, "multiple of 10"),
        ("partnership", {"min_bid": 5000}, "above max_bid"),
        ("partnership", {"bid_step": 0}, "above 0"),
        ("partnership", {"bid_step": 1}, "3,750 steps"),
        ("partnership", {"high_bid": 300}, "go together"),
        ("partnership", {"pass_cards": 13}, "only 12 cards"),
        ("partnership", {"min_trick_points": 251}, "hold only 250"),
        ("partnership", {"sides": 3}, "alone or in pairs"),
        ("partnership", {"sides": 4}, "between two sides"),
        ("partnership", {"packets": (4, 4)}, "all the cards must be dealt"),
        ("partnership", {"packets": (13,)}, "do not make 4 hands"),
        ("partnership", {"copies": 4}, "at most 80"),
        ("partnership", {"free_dix": True}, "has no talon"),
        ("partnership", {"meld_values": replace(MELDS, pinochle=(40, 70))}, "80 that they make"),
        ("partnership", {"meld_values": replace(MELDS, run=(30,))}, "less than the royal"),
        ("partnership", {"meld_values": replace(MELDS, run=(1, 2, 3))}, "has 3 values"),
        ("partnership", {"card_values": CardValues(ace=0, ten=0, king=0, last_trick=0)}, "all 0"),
        ("double-deck", {"min_bid": 62}, "multiple of 5"),
        ("two-handed", {"min_bid": 250}, "has no auction"),
        ("two-handed", {"target_step": 0}, "above 0"),
        ("three-handed", {"first_card_melds": True}, "unless late_melds"),
    ],
)
def test_rules_that_cannot_be_played_are_refused_with_the_reason(game, changes, reason):
    with pytest.raises(InvalidInput, match=reason):
        house(game, **changes)


@given(
    st.sampled_from(list(GAMES)),
    st.dictionaries(
        st.sampled_from([field.name for field in fields(Ruleset)]),
        st.integers(-1, 5)
        | st.integers()
        | st.sampled_from([True, None, "J", "7", (), (6, 6), 1.5]),
        min_size=1,
        max_size=2,
    ),
)
def test_any_change_is_refused_or_can_be_played(name, changes):
    try:
        game = Game(house(name, **changes))
    except InvalidInput:
        return
    game.deal(game.rules.pack)
    assert play_out(game).events[-1].scores == game.scores


@pytest.mark.parametrize(
    ("game", "option", "value"),
    [
        ("partnership", "target", 900),
        ("partnership", "max_deals", 9),
        ("partnership", "heading", "trump-lead"),
        ("partnership", "run_extras", "marriage"),
        ("partnership", "meld_needs_trick", True),
        ("partnership", "min_bid", 200),
        ("partnership", "max_bid", 900),
        ("partnership", "bid_step", 50),
        ("partnership", "all_pass", "redeal"),
        ("partnership", "needs_marriage", True),
        ("partnership", "pass_cards", 1),
        ("partnership", "may_concede", True),
        ("partnership", "min_meld", 20),
        ("partnership", "min_trick_points", 20),
        ("double-deck", "high_bid", 70),
        ("double-deck", "high_bid_step", 10),
        ("two-handed", "target_step", 100),
        ("two-handed", "free_dix", True),
        ("two-handed", "may_claim", False),
        ("three-handed", "late_melds", True),
        ("four-handed", "first_card_melds", True),
    ],
)
def test_every_option_shows_in_the_description(game, option, value):
    assert describe(house(game, **{option: value})) != describe(GAMES[game])
