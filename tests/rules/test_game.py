import doctest
import pickle
import random

import pytest

import arena.rules.game
from arena.errors import InvalidInput, Refused
from arena.rules import GAMES, Game, IllegalMove
from tests.rules.positions import FLAT, contract, house, play_out, position, random_game


def test_the_example_runs():
    assert doctest.testmod(arena.rules.game) == (0, 4)


def test_cards_go_out_by_fours_from_the_dealers_left():
    game = Game(GAMES["partnership"])
    pack = game.rules.pack
    game.deal(pack)
    assert game.hand(1) == pack[0:4] + pack[16:20] + pack[32:36]
    assert game.hand(0) == pack[12:16] + pack[28:32] + pack[44:48]


def test_only_the_games_own_pack_is_dealt():
    game = Game(GAMES["partnership"])
    pack = game.rules.pack
    for wrong in (pack[1:], (*pack[1:], pack[-1]), GAMES["double-deck"].pack):
        with pytest.raises(InvalidInput, match="not the 48 cards"):
            game.deal(wrong)
    assert (game.deals, game.events) == (0, [])


def test_a_deal_cannot_begin_during_another_nor_a_move_be_made_between_them():
    game = position("partnership", FLAT)
    with pytest.raises(Refused, match="not finished"):
        game.deal(game.rules.pack)
    with pytest.raises(IllegalMove, match="has not been dealt"):
        play_out(game).apply("pass")


@pytest.mark.parametrize("garbage", ["", "play", "\n" * 1000, None, 5, ["pass"]])
def test_what_is_no_move_at_all_is_illegal(garbage):
    with pytest.raises(IllegalMove, match="seat 1 made no move"):
        position("partnership").apply(garbage)


def test_a_game_that_nobody_wins_ends_after_50_deals_placed_by_score():
    game = Game(GAMES["partnership"])
    while not game.over:
        game.deal(game.rules.pack)
        for move in contract(4000 - 10 * (game.deals % 2), "S").split(", "):
            game.apply(move)
    assert game.deals == 50
    assert game.places == ((1, 2) if game.scores[0] > game.scores[1] else (2, 1))


def test_bidders_who_win_the_last_allowed_deal_are_not_placed_by_score():
    game = position(house("partnership", max_deals=1), FLAT, scores=(2000, 1760))
    for move in contract(260, "H").split(", "):
        game.apply(move)
    assert (game.scores, game.places) == ((2020, 1500), (2, 1))


@pytest.mark.parametrize(
    ("sides", "places"), [([1], (2, 3, 1)), ([0, 1], (2, 2, 1)), ([0, 1, 2], (1, 1, 1))]
)
def test_sides_that_forfeit_are_placed_last_and_the_rest_by_score(sides, places):
    game = position("three-handed", scores=(100, 900, 200))
    game.forfeit(sides)
    assert (game.over, game.places, game.seat, game.legal) == (True, places, None, ())


def test_a_game_can_be_forfeited_before_its_first_deal_and_is_then_over():
    game = Game(GAMES["partnership"])
    with pytest.raises(InvalidInput, match="are 0 to 1"):
        game.forfeit([2])
    game.forfeit([0])
    assert (game.places, game.hand(0), game.copy().view(0).scores) == ((2, 1), (), (0, 0))
    for call in (lambda: game.deal(game.rules.pack), lambda: game.forfeit([1])):
        with pytest.raises(Refused, match="over"):
            call()


@pytest.mark.parametrize("name", GAMES)
def test_playing_on_in_a_copy_leaves_the_game_as_it_was(name):
    rules, rng = house(name, max_deals=2), random.Random(1)
    *_, undisturbed = random_game(rules, seed=3)
    for game in random_game(rules, seed=3):
        twin = game.copy()
        assert (twin.view(0), twin.legal) == (game.view(0), game.legal)
        while twin.seat is not None:
            twin.apply(rng.choice(twin.legal[:3]))
    assert game.events == undisturbed.events


@pytest.mark.parametrize("name", GAMES)
def test_a_game_goes_on_in_the_same_way_after_pickling(name):
    game = position(name)
    for _ in range(3):
        game.apply(game.legal[0])
    twin = pickle.loads(pickle.dumps(game))
    assert play_out(twin).events == play_out(game).events


def test_a_game_shows_its_cards_and_points_to_a_search():
    game = Game(GAMES["two-handed"])
    assert (game.pack, game.talon, game.trump, game.points(0)) == ((), (), None, 0)
    assert position("partnership").trump is None
    game = position("two-handed", {0: "TS", 1: "AS"}, turned="KH", draws="QD JC 9C")
    assert (game.trump, game.talon[:2], game.talon[-1]) == ("H", ("QD", "JC"), "KH")
    for move in ("play AS", "play TS", "decline"):
        game.apply(move)
    assert (game.talon[0], len(game.talon), game.pack[24]) == ("9C", 22, "KH")
    assert (game.points(0), game.points(1)) == (0, 21)
