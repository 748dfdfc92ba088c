from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.league import Standing, head_to_head, standings, tally, tied
from tests.league.matches import BOTS, game, match, seasons, walkover

WON, DRAWN, LOST = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def fold(results):
    totals, versus = Counter(), Counter()
    for result in results:
        totals.update(tally(result))
        versus.update(head_to_head(result))
    return totals, versus


def table(bots, *results):
    return standings(bots, *fold(results))


def order(bots, *results):
    return " ".join(f"{line.place}{line.bot}" for line in table(bots, *results))


@pytest.mark.parametrize(
    ("ending", "points", "columns"),
    [
        (game(1, 2), [1, 0], [WON, LOST]),
        (game(1, 1), [0.5, 0.5], [DRAWN, DRAWN]),
        (game(2, 3, 1), [0.5, 0, 1], [LOST, LOST, WON]),
        (game(1, 1, 3), [0.75, 0.75, 0], [DRAWN, DRAWN, LOST]),
        (game(1, 2, 2), [1, 0.25, 0.25], [WON, LOST, LOST]),
        (game(1, 1, 1), [0.5, 0.5, 0.5], [DRAWN, DRAWN, DRAWN]),
        (walkover(2, 1), [0, 1], [LOST, WON]),
        (walkover(2, 2), [0, 0], [LOST, LOST]),
        (walkover(1, 1, 3), [1, 1, 0], [WON, WON, LOST]),
        (walkover(1, 3, 3), [1, 0, 0], [WON, LOST, LOST]),
        (walkover(3, 3, 3), [0, 0, 0], [LOST, LOST, LOST]),
    ],
)
def test_places_earn_their_points_and_a_walkover_is_never_a_draw(ending, points, columns):
    bots = BOTS[: len(points)]
    lines = sorted(table(bots, match(" ".join(bots), ending)), key=lambda line: line.bot)
    assert [line.points for line in lines] == points
    assert [(line.won, line.drawn, line.lost) for line in lines] == columns


def test_a_line_adds_up_games_faults_and_scores_below_zero():
    games = game(1, 2, scores=(1500, -300)), game(2, 1, scores=(1400, 1520))
    assert table("ba", match("a b", *games, faults=(0, 2))) == [
        Standing(1, "a", points=1, won=1, drawn=0, lost=1, faults=0, score_difference=1680),
        Standing(2, "b", points=1, won=1, drawn=0, lost=1, faults=2, score_difference=-1680),
    ]


def test_among_three_the_score_against_is_the_best_opponents():
    lines = table("abc", match("a b c", game(1, 2, 3, scores=(1000, 900, 400))))
    assert [line.score_difference for line in lines] == [100, -100, -600]


def test_a_match_set_aside_counts_for_nothing():
    assert fold([match("a b", faults=(2, 1), set_aside="it crashed")]) == ({}, {})


def test_bots_with_no_games_are_listed():
    assert order("cab", match("a b", game(1, 2))) == "1a 2c 2b"


def test_points_come_before_head_to_head():
    assert (
        order("abc", match("a b", game(1, 2)), match("b c", game(1, 2), game(1, 2))) == "1b 2a 3c"
    )


def test_points_among_the_tied_come_before_score_difference():
    narrow, wide = game(1, 2, scores=(1500, 1490)), game(1, 2, scores=(1500, 0))
    assert order("bac", match("a b", narrow), match("b c", wide)) == "1a 2b 3c"


def test_score_difference_settles_a_circle_before_faults_do():
    results = [
        match("a b", game(1, 2, scores=(1500, 1400))),
        match("b c", game(1, 2, scores=(1500, 1000)), faults=(2, 0)),
        match("c a", game(1, 2, scores=(1500, 1300))),
    ]
    assert order("abc", *results) == "1b 2a 3c"


def test_fewer_faults_are_the_last_tie_break():
    assert order("ab", match("a b", game(1, 1), faults=(1, 0))) == "1b 2a"


def test_bots_still_tied_share_a_place_in_the_order_given():
    assert order("cba", match("a b", game(1, 1))) == "1b 1a 3c"


def test_only_bots_level_on_some_points_need_their_head_to_head():
    totals, _ = fold([match("a b", game(1, 1)), match("c d", game(1, 2))])
    assert tied("ebadc", totals) == [["b", "a"]]


@settings(max_examples=25)
@given(seasons)
def test_head_to_head_within_the_tied_groups_is_enough(results):
    totals, versus = fold(results)
    needed = {pair: versus[pair] for group in tied(BOTS, totals) for pair in permutations(group, 2)}
    assert standings(BOTS, dict(totals), needed) == standings(BOTS, totals, versus)


@settings(max_examples=25)
@given(seasons)
def test_a_bots_points_are_the_whole_numbers_that_it_took_from_its_opponents(results):
    totals, versus = fold(results)
    assert all(type(value) is int for value in [*totals.values(), *versus.values()])
    for bot in BOTS:
        assert totals[bot, "points"] == sum(versus[bot, opponent] for opponent in BOTS)


@settings(max_examples=25)
@given(seasons, st.data())
def test_the_same_results_in_any_order_give_the_same_standings(results, data):
    assert table(BOTS, *data.draw(st.permutations(results))) == table(BOTS, *results)
