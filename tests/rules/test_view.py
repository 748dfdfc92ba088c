import pickle
from dataclasses import FrozenInstanceError, replace

import pytest

from arena.rules import GAMES, Phase, Trick, View, cards
from tests.rules.positions import FLAT, contract, house, play, position, random_game, suited

SUITED = suited(GAMES["partnership"])


def test_a_view_is_a_value_made_from_its_fields_alone():
    view = position("partnership", FLAT, contract(250, "H")).view(1)
    assert view.trump == "H"
    rebuilt = View(view.rules, view.seat, view.hand, view.legal, view.events)
    assert view == rebuilt == pickle.loads(pickle.dumps(view))
    assert hash(view) == hash(rebuilt)
    assert view != replace(view, time_left=1.0)
    with pytest.raises(FrozenInstanceError):
        view.seat = 2


def test_only_the_seat_whose_turn_it_is_has_moves():
    game = position("partnership")
    assert (game.view(1).legal, game.view(2).legal) == (game.legal, ())
    assert game.view(2).phase is Phase.WAIT


@pytest.mark.parametrize(
    ("name", "phases"),
    [
        ("partnership", "bid trump play"),
        ("standard", "bid trump give concede play"),
        ("two-handed", "play meld"),
        ("three-handed", "exchange play"),
    ],
)
def test_the_phase_says_what_is_being_asked(name, phases):
    games = random_game(house(name, max_deals=4), seed=1)
    seen = dict.fromkeys(game.view(game.seat).phase for game in games if game.seat is not None)
    assert list(seen) == phases.split()


def test_a_view_knows_the_table():
    view = position("partnership", scores=(30, 40)).view(3)
    assert (view.side, view.partner, view.opponents) == (1, 1, (0, 2))
    assert (view.dealer, view.deal_number, view.scores, view.target) == (0, 1, (30, 40), 1500)
    alone = position("three-handed").view(2)
    assert (alone.side, alone.partner, alone.opponents) == (2, None, (0, 1))


def test_a_view_follows_the_auction():
    view = position("partnership", moves="bid 250, pass, bid 300").view(0)
    assert (view.bids, view.high_bid, view.passed) == (((1, 250), (3, 300)), 300, {2})
    assert (view.bidder, view.contract, view.trump, view.leader) == (None, 0, None, None)


def test_a_view_follows_the_tricks():
    game = position("partnership", FLAT, contract(250, "H"))
    view = play(game, "play AD, play QH, play TD, play KD, play QS, play 9S").view(0)
    assert view.tricks == (Trick(1, cards("AD QH TD KD"), 2, 30),)
    assert (view.trick, view.leader, view.winning) == (("QS", "9S"), 2, 2)
    assert (view.points_taken, view.playable) == ((30, 0), ("AS", "JS"))
    assert view.voids == (set(), set(), {"D"}, set())


def test_a_player_who_neither_follows_nor_trumps_lacks_both_suits():
    game = position("partnership", SUITED, f"{contract(250, 'D')}, play AS, play AH")
    assert game.view(0).voids[2] == {"S", "D"}


def test_melded_cards_are_known_until_played_and_one_in_two_melds_is_known_once():
    hands = {1: "KS QS JD KH KH QH QH TC TC TD TD TS"}
    game = position("partnership", hands, contract(250, "C"))
    assert game.view(0).known[1] == cards("KS QS KH KH QH QH JD")
    assert play(game, "play KH").view(0).known[1] == cards("KS QS KH QH QH JD")


@pytest.mark.parametrize(
    ("hands", "turned", "moves"), [({0: "9H"}, "9H", ""), ({0: "9H", 1: "9H"}, "AH", "exchange")]
)
def test_a_dealer_who_has_taken_up_a_dix_and_melds_one_is_known_to_hold_both(hands, turned, moves):
    view = position("three-handed", hands, moves, turned=turned).view(2)
    assert (view.known[0].count("9H"), view.unseen.count("9H")) == (2, 0)


def test_partners_know_the_cards_that_they_passed():
    game = position(house("standard", pass_cards=2), FLAT, contract(250, "H"))
    play(game, "give TD, give QC, give TD, give AC")
    assert game.view(3).known[1] == ("QC",)
    assert game.view(1).known[3] == ("TD", "AC")
    assert game.view(0).known[1] == ()
