"""Partnership, standard and double-deck."""

from dataclasses import replace
from random import Random

import pytest

from arena.rules import GAMES, EventKind, Game, IllegalMove, cards
from tests.rules.positions import (
    FLAT,
    contract,
    happened,
    house,
    melded,
    play,
    play_out,
    position,
    shuffled,
    stacked,
    suited,
    taken,
)

SUITED = suited(GAMES["partnership"])
DOUBLE = suited(GAMES["double-deck"])
# Each marriage is worth 3, so that defenders who hold a whole suit each have 24 in meld.
RICH_DOUBLE = house(
    "double-deck", meld_values=replace(GAMES["double-deck"].meld_values, marriage=3)
)


def bids(game):
    return [move.points for move in game.legal[1:]]


def test_bidding_starts_at_the_dealers_left_from_250_by_tens_to_4000():
    game = position("partnership")
    assert (game.seat, game.legal[0], bids(game)) == (1, "pass", list(range(250, 4001, 10)))


@pytest.mark.parametrize(
    ("bid", "message"),
    [
        (300, "seat 2 bid 300 but must pass, or bid from 310 to 4000"),
        (4010, "seat 2 bid 4010 but must pass, or bid from 310 to 4000"),
        (315, "seat 2 bid 315 but must bid a multiple of 10"),
    ],
)
def test_a_bid_is_above_the_last_a_multiple_of_ten_and_at_most_4000(bid, message):
    with pytest.raises(IllegalMove, match=message):
        position("partnership", moves=f"bid 300, bid {bid}")


def test_after_the_highest_bid_one_can_only_pass():
    game = position("partnership", moves="bid 4000")
    assert game.legal == ("pass",)
    with pytest.raises(IllegalMove, match="4000 is the highest bid"):
        game.apply("bid 4010")


def test_a_pass_is_final_and_the_last_bidder_left_wins():
    game = position("partnership", moves="pass, bid 250, pass, bid 260")
    assert game.seat == 2
    play(game, "bid 300, pass")
    assert (game.seat, game.view(0).bidder, game.view(0).contract) == (2, 2, 300)


def test_a_dealer_who_is_stuck_is_not_asked_and_names_any_suit():
    game = position("partnership", FLAT, "pass, pass, pass")
    assert (game.seat, game.view(1).contract) == (0, 250)
    assert game.legal == ("trump S", "trump H", "trump D", "trump C")


def test_with_redeal_the_dealer_may_bid():
    game = position(house("partnership", all_pass="redeal"), moves="pass, pass, pass, bid 270")
    assert (game.view(1).bidder, game.view(1).contract) == (0, 270)


def test_a_deal_that_all_pass_scores_nothing_and_counts_towards_max_deals():
    game = position(house("partnership", all_pass="redeal", max_deals=1), SUITED)
    play(game, "pass, pass, pass, pass")
    assert (game.scores, game.over, game.places) == ((0, 0), True, (1, 1))


def test_melds_are_shown_to_all_and_taken_back_and_the_bidder_leads():
    game = position("partnership", SUITED, "pass, bid 250, pass, pass, trump S")
    assert [meld.name for meld in game.view(0).melds[1]] == ["double-run", "dix", "dix"]
    assert (game.hand(1), game.seat) == (cards(SUITED[1]), 2)


def test_partners_cards_do_not_combine():
    assert position("partnership", FLAT, contract(250, "H")).view(0).meld_points == (20, 0)


def test_a_side_exactly_250_short_plays_on():
    assert position("partnership", FLAT, contract(270, "D")).seat == 1


def test_bidders_over_250_short_forfeit_and_defenders_keep_their_meld():
    game = position("partnership", FLAT, contract(260, "H"))
    assert [event.kind for event in game.events[-2:]] == [EventKind.FORFEIT, EventKind.SCORE]
    assert game.scores == (20, -260)


def test_aces_tens_kings_and_the_last_trick_count_ten():
    game = play_out(position("partnership", FLAT, contract(250, "H")))
    *others, last = game.view(0).tricks
    for trick, bonus in [*((trick, 0) for trick in others), (last, 10)]:
        assert trick.points == bonus + 10 * sum(card[0] in "ATK" for card in trick.cards)


def test_bidders_who_reach_the_bid_score_it_all_and_those_who_do_not_lose_it():
    def played(bid):
        return play_out(position(house("partnership", min_bid=10), FLAT, contract(bid, "D")))

    theirs, ours = taken(played(10))
    assert played(10).scores == played(ours + 20).scores == (theirs, ours + 20)
    assert played(ours + 30).scores == (theirs, -ours - 30)


def test_defenders_score_their_meld_without_a_trick():
    assert play_out(position("partnership", SUITED, contract(250, "S"))).scores == (80, 1810)


@pytest.mark.parametrize(("before", "places"), [(1470, None), (1480, (1, 2))])
def test_the_first_side_with_1500_wins(before, places):
    game = position("partnership", FLAT, contract(260, "H"), scores=(before, 0))
    assert (game.places if game.over else None) == places


def test_if_both_have_the_target_the_bidders_win():
    game = play_out(position("partnership", SUITED, contract(250, "S"), scores=(1499, -310)))
    assert (game.scores, game.over, game.places) == ((1579, 1500), True, (2, 1))


def test_defenders_who_alone_have_the_target_win_though_the_bid_is_made():
    game = play_out(position("partnership", SUITED, contract(250, "S"), scores=(1420, -320)))
    assert (game.scores, game.over, game.places) == ((1500, 1490), True, (1, 2))


# Standard

GIFTS = "give 9D, give 9D, give JD, give JD"
RETURNED = f"{GIFTS}, {GIFTS}"


def test_the_partner_passes_four_cards_and_the_bidder_any_four_back_before_melding():
    game = position("standard", SUITED, contract(250, "S"))
    assert game.seat == 3
    play(game, GIFTS)
    assert (game.seat, len(game.hand(1)), len(game.hand(3))) == (1, 16, 8)
    assert not happened(game, EventKind.MELD)
    play(game, "give 9S, give 9S, give 9D, give 9D")
    assert melded(game, 1) == [("double-run", 1500), ("double-pinochle", 300)]
    assert melded(game, 3)[-2:] == [("dix", 10), ("dix", 10)]


def test_cards_are_passed_face_down():
    game = position("standard", SUITED, f"{contract(250, 'S')}, {GIFTS}")
    seen = [sum(e.kind is EventKind.GIVE for e in game.view(seat).events) for seat in range(4)]
    assert seen == [0, 4, 0, 4]


def test_only_a_card_that_is_held_can_be_passed():
    with pytest.raises(IllegalMove, match="seat 3 gave AS but does not hold it"):
        position("standard", SUITED, f"{contract(250, 'S')}, give AS")


def test_a_forfeit_comes_after_the_passing_and_defenders_need_no_trick():
    game = position("standard", SUITED, contract(1820, "S"))
    assert game.seat == 3
    assert play(game, RETURNED).scores == (80, -1820)


def test_conceding_scores_as_a_forfeit():
    game = position("standard", SUITED, f"{contract(250, 'S')}, {RETURNED}")
    assert (game.seat, game.legal) == (1, ("decline", "concede"))
    assert play(game, "concede").scores == (80, -250)


def test_defenders_who_take_no_trick_lose_their_meld():
    game = position("standard", SUITED, f"{contract(250, 'S')}, {RETURNED}")
    assert play_out(game).scores == (0, 1810)


def test_meld_without_a_trick_does_not_count_towards_the_bid():
    game = position(house("standard", min_bid=50, pass_cards=0), SUITED, contract(50, "H"))
    assert game.view(1).meld_points[1] == 80
    assert play_out(game).scores == (1810, -50)


# Double-deck


def test_double_deck_bids_rise_by_ones_to_60_and_then_by_fives():
    assert bids(position("double-deck")) == [*range(50, 61), *range(65, 1001, 5)]
    assert position("double-deck", DOUBLE, "pass, pass, pass").view(0).contract == 50


def test_trump_needs_a_marriage():
    game = position("double-deck", DOUBLE, "bid 50, pass, pass, pass")
    assert game.legal == ("trump S",)
    with pytest.raises(IllegalMove, match="must name a suit with a marriage: S"):
        game.apply("trump H")


def test_a_bidder_with_no_marriage_forfeits_and_nobody_scores_meld():
    hands = {1: "AS AH TS TH JS " * 4, 2: "KS KH KD KC QS " * 4}
    game = position("double-deck", hands, "bid 55, pass, pass, pass")
    assert (game.scores, happened(game, EventKind.MELD)) == ((0, -55), [])


def test_meld_under_20_does_not_count():
    game = position("double-deck", DOUBLE, contract(360, "S"))
    assert (game.view(0).meld_points, game.scores) == ((16, 308), (0, -360))


def test_bidders_over_50_short_forfeit_and_defenders_then_need_no_tricks():
    rules = replace(RICH_DOUBLE, high_bid=400)
    assert position(rules, DOUBLE, contract(362, "S")).seat == 1
    assert position(rules, DOUBLE, contract(363, "S")).scores == (24, -363)


@pytest.mark.parametrize(("marriage", "plays_on"), [(4, False), (5, True)])
def test_bidders_with_under_20_meld_forfeit(marriage, plays_on):
    hands = {1: "KS QS AS TS AH " * 4, 3: "AD TD TH TC JC " * 4}
    values = replace(GAMES["double-deck"].meld_values, royal_marriage=marriage)
    game = position(house("double-deck", meld_values=values), hands, contract(50, "S"))
    assert game.view(1).meld_points[1] == 4 * marriage
    assert (game.seat is not None) == plays_on


def test_defenders_with_under_20_in_tricks_score_nothing():
    assert play_out(position(RICH_DOUBLE, DOUBLE, contract(50, "S"))).scores == (0, 362)


def test_bidders_short_of_the_least_trick_points_lose_the_bid():
    def played(least):
        rules = house("partnership", min_bid=10, min_trick_points=least)
        return play_out(position(rules, FLAT, contract(10, "D")))

    ours = taken(played(0))[1]
    assert (played(ours).scores[1], played(ours + 1).scores[1]) == (ours + 20, -10)


@pytest.mark.parametrize(("meld", "counted"), [(19, 0), (20, 20)])
def test_defenders_meld_counts_from_exactly_20(meld, counted):
    hands = {
        0: "AH TH TC JC " * 4 + "KH QH JH JH",
        1: "KS QS AS TS JS " * 4,
        2: "AD TD JD AC " * 4 + "KC KC KC KC",
    }
    values = replace(GAMES["double-deck"].meld_values, marriage=meld)
    game = position(house("double-deck", meld_values=values), hands, contract(1000, "S"))
    assert (game.view(0).meld_points[0], game.scores) == (meld, (counted, -1000))


def test_in_double_deck_a_side_scores_from_exactly_20_in_tricks():
    rng, seen = Random(1), set()
    while len(seen) < 4:
        game = Game(GAMES["double-deck"])
        game.deal(shuffled(game.rules, rng))
        play_out(game)
        view = game.view(0)
        for side, (meld, points) in enumerate(zip(view.meld_points, taken(game), strict=True)):
            if points in (19, 20) and meld >= 31:
                nothing = -50 if side == 0 else 0  # Seat 0 is stuck with the bid.
                assert game.scores[side] == (meld + 20 if points == 20 else nothing)
                seen.add((side, points))


def test_in_double_deck_aces_tens_and_kings_count_one_and_the_last_trick_two():
    game = play_out(position("double-deck", DOUBLE, contract(50, "S")))
    *others, last = game.view(0).tricks
    for trick, bonus in [*((trick, 0) for trick in others), (last, 2)]:
        assert trick.points == bonus + sum(card[0] in "ATK" for card in trick.cards)


def test_the_deal_passes_to_the_left():
    game = position("partnership", FLAT, contract(260, "H"))
    game.deal(stacked(game.rules, FLAT, dealer=1))
    assert (game.view(0).dealer, game.seat, game.view(0).scores) == (1, 2, (20, -260))
    assert [set(game.hand(seat)) for seat in FLAT] == [set(cards(h)) for h in FLAT.values()]
