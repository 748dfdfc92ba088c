"""Three-handed and four-handed."""

import pytest

from arena.rules import GAMES, EventKind, Game, MoveKind
from tests.rules.positions import (
    happened,
    house,
    melded,
    play,
    play_out,
    position,
    suited,
    taken,
)

SUITED = suited(GAMES["four-handed"])
# With hearts as trump and the cards below, seat 2 takes every trick and the dealer none.
HEARTS_BUT_A_NINE = "AH AH TH TH KH KH QH QH JH JH 9H AS AS TS TS KS"
DEALERS_LOSERS = "KC QC 9C 9C JC JC 9D 9D JD JD 9S 9S JS JS QD"


@pytest.mark.parametrize(("name", "size"), [("three-handed", 16), ("four-handed", 12)])
def test_all_is_dealt_and_the_dealers_last_card_is_turned_for_trump(name, size):
    game = Game(GAMES[name])
    game.deal(game.rules.pack[::-1])
    assert {len(game.hand(seat)) for seat in range(game.rules.seats)} == {size}
    assert (game.view(1).turned_card, game.view(1).trump) == ("AS", "S")
    assert "AS" in game.hand(0)


def test_a_turned_nine_scores_once_needs_no_trick_and_cannot_be_exchanged():
    game = position("three-handed", {2: HEARTS_BUT_A_NINE, 0: DEALERS_LOSERS}, turned="9H")
    assert (game.seat, game.legal[0].kind) == (1, MoveKind.PLAY)
    assert melded(game, 0) == [("marriage", 20)]
    play_out(play(game, "play AD, play AH, play QD, play AH, play 9H"))
    assert 0 not in [trick.winner for trick in game.view(0).tricks]
    assert game.scores[0] == 10


def test_each_other_player_is_asked_in_turn_whether_or_not_they_have_a_dix():
    game = position("four-handed", {2: "9H", 0: "9H"}, turned="AH")
    asked = []
    while game.legal[0] == "decline":
        asked.append((game.seat, game.legal))
        game.apply("decline")
    assert asked == [(1, ("decline",)), (2, ("decline", "exchange")), (3, ("decline",))]


def test_one_exchange_ends_the_asking_and_each_dix_scores_for_whoever_was_dealt_it():
    game = position("three-handed", {1: "9H", 2: "9H", 0: "AH"}, "exchange", turned="AH")
    assert (game.seat, game.legal[0].kind) == (1, MoveKind.PLAY)
    assert ("AH" in game.hand(1), "9H" in game.hand(1), "9H" in game.hand(0)) == (True, False, True)
    assert [(e.seat, e.points) for e in happened(game, EventKind.EXCHANGE)] == [(1, 10)]
    assert [melded(game, seat).count(("dix", 10)) for seat in range(3)] == [0, 0, 1]


def test_a_dealer_who_takes_up_a_dix_still_scores_their_own():
    game = position("three-handed", {1: "9H", 0: "9H"}, "exchange", turned="AH")
    assert melded(game, 0).count(("dix", 10)) == 1


def test_melds_are_scored_after_the_exchange():
    game = position("three-handed", {1: "9H KH", 2: "QH"}, turned="QH")
    assert not happened(game, EventKind.MELD)
    assert ("royal-marriage", 40) in melded(play(game, "exchange"), 1)


def test_an_exchanged_dix_needs_a_trick():
    hands = {2: HEARTS_BUT_A_NINE.replace("JH JH", "JH KS"), 1: DEALERS_LOSERS + " 9H"}
    game = position("three-handed", hands, "exchange", turned="JH")
    play(game, "play JH")
    play_out(game)
    assert 1 not in [trick.winner for trick in game.view(0).tricks]
    assert game.scores[1] == 0


def four_handed(rules="four-handed"):
    """The dealer holds every club, which is trump."""
    return position(rules, {**SUITED, 0: ""}, "decline, decline, decline", turned="AC")


def test_in_four_handed_a_meld_is_shown_after_its_players_first_card_and_without_it():
    game = four_handed()
    assert not happened(game, EventKind.MELD)
    play(game, "play KS")
    assert (melded(game, 1), melded(game, 2)) == ([("marriage", 20)], [])
    play(game, "play AH")
    assert melded(game, 2) == [("marriage", 20)] * 2


def test_with_first_card_melds_the_card_played_still_counts():
    game = play(four_handed(house("four-handed", first_card_melds=True)), "play KS")
    assert melded(game, 1) == [("marriage", 20)] * 2


def test_a_dix_played_to_the_first_trick_still_scores():
    game = play(four_handed(), "play AS, play AH, play AD, play 9C")
    assert melded(game, 0) == [("run", 150), ("run", 150), ("dix", 10), ("dix", 10)]


def test_one_partners_trick_saves_the_meld_of_both_and_a_side_without_loses_its_own():
    game = play_out(play(four_handed(), "play AS, play AH, play AD, play 9C"))
    assert (taken(game), game.scores) == ((250, 0), (250 + 320 + 40, 0))


def test_the_player_must_take_the_lead_if_able_and_cannot_claim():
    game = position("three-handed", {1: "KS", 2: "AS AS TS TS 9S", 0: "9H"}, turned="9H")
    assert play(game, "play KS").legal == ("play AS", "play TS")


def finishing_with(*scores, rules="three-handed"):
    made = play_out(position(rules)).scores
    before = tuple(score - points for score, points in zip(scores, made, strict=True))
    return play_out(position(rules, scores=before))


@pytest.mark.parametrize(
    ("scores", "places"), [((500, 1000, 999), (3, 1, 2)), ((700, 700, 1200), (2, 2, 1))]
)
def test_whoever_alone_has_the_target_wins_and_the_others_are_placed_by_score(scores, places):
    game = finishing_with(*scores)
    assert (game.over, game.places) == (True, places)


def test_if_several_have_the_target_at_the_last_allowed_deal_they_are_placed_by_score():
    game = finishing_with(1100, 1200, 1100, rules=house("three-handed", max_deals=1))
    assert (game.over, game.places) == (True, (2, 1, 2))


def test_if_several_have_the_target_it_rises():
    game = finishing_with(1000, 400, 1100)
    assert (game.over, game.target) == (False, 1250)
