from dataclasses import replace

import pytest

from arena.rules import GAMES, Suit, cards, score_meld

RUN = "AS TS KS QS JS "
AROUND = {rank: " ".join(rank + suit for suit in "SHDC") + " " for rank in "ATKQJ9"}


def points(game, hand):
    return score_meld(GAMES[game], cards(hand), Suit.SPADES).points


@pytest.mark.parametrize(
    ("hand", "single", "double"),
    [
        (RUN, 150, 1500),
        ("KS QS ", 40, 80),
        ("KH QH ", 20, 40),
        (AROUND["A"], 100, 1000),
        (AROUND["K"], 80, 800),
        (AROUND["Q"], 60, 600),
        (AROUND["J"], 40, 400),
        ("QS JD ", 40, 300),
        ("9S ", 10, 20),
    ],
)
def test_each_meld_has_its_value_and_a_double_replaces_its_singles(hand, single, double):
    assert (points("partnership", hand), points("partnership", hand * 2)) == (single, double)


@pytest.mark.parametrize(
    ("hand", "values"),
    [
        (RUN, [15, 150, 225, 300]),
        ("KS QS ", [4, 8, 12, 16]),
        ("KH QH ", [2, 4, 6, 8]),
        (AROUND["A"], [10, 100, 150, 200]),
        (AROUND["K"], [8, 80, 120, 160]),
        (AROUND["Q"], [6, 60, 90, 120]),
        (AROUND["J"], [4, 40, 60, 80]),
        ("QS JD ", [4, 30, 60, 90]),
        ("JS ", [0, 0, 0, 0]),
    ],
)
def test_the_double_deck_has_its_own_values_and_no_dix(hand, values):
    assert [points("double-deck", hand * copies) for copies in (1, 2, 3, 4)] == values


def test_tens_and_nines_around_are_nothing():
    assert points("partnership", AROUND["T"]) == 0
    assert points("partnership", AROUND["9"]) == points("partnership", "9S")


def test_only_trumps_make_a_run():
    assert points("partnership", "AH TH KH QH JH") == 20


def test_a_card_serves_in_several_classes():
    score = score_meld(GAMES["partnership"], cards("KS JD " + AROUND["Q"]), Suit.SPADES)
    assert [meld.name for meld in score.melds] == ["royal-marriage", "queens-around", "pinochle"]
    assert score.points == 140


def test_a_card_serves_once_in_a_class():
    assert points("partnership", "KH KH QH") == 20
    assert points("partnership", "KS KS QS") == 40
    assert points("partnership", "QS JD JD") == 40


@pytest.mark.parametrize(
    ("game", "king", "queen", "both"),
    [
        ("partnership", 190, 190, 230),
        ("standard", 150, 150, 190),
        ("three-handed", 150, 150, 190),
        ("double-deck", 15, 15, 19),
    ],
)
def test_spare_trumps_add_to_a_run_as_the_game_says(game, king, queen, both):
    assert [points(game, RUN + spare) for spare in ("KS", "QS", "KS QS")] == [king, queen, both]


def test_with_more_copies_each_run_takes_one_spare_king_and_queen_and_the_rest_marry():
    rules = replace(GAMES["double-deck"], run_extras="cards")
    score = score_meld(rules, cards(RUN + "KS KS KS QS QS"), Suit.SPADES)
    assert [m.name for m in score.melds] == ["run", "spare-king", "spare-queen", "royal-marriage"]


@pytest.mark.parametrize("game", ["two-handed", "three-handed", "four-handed"])
def test_two_runs_are_300_in_the_older_games(game):
    assert points(game, RUN * 2) == 300


def test_the_dix_of_the_single_pack_is_the_seven():
    assert (points("single-pack", "7S"), points("single-pack", "9S")) == (10, 0)


def test_a_hand_of_any_size_is_scored():
    assert points("partnership", "") == 0
    assert points("partnership", "QS JD " * 5) == 640
