"""Matches of four or more, each for itself."""

from collections import Counter
from itertools import combinations

import pytest

from arena.errors import InvalidInput
from arena.league import K, count_fixtures, head_to_head, rate, schedule, standings, tally
from arena.league.formats import Divisions, Field, Gauntlet, Groups, Knockout, RoundRobin, Swiss
from tests.league.matches import game, match, walkover


def table(bots, *results):
    lines = standings(bots, tally(*results), head_to_head(*results))
    return {line.bot: line for line in lines}


@pytest.mark.parametrize("count", range(4, 17))
def test_a_game_gives_the_share_of_opponents_beaten_and_moves_elo_by_at_most_k(count):
    bots = "abcdefghijklmnop"[:count]
    result, ladder = match(" ".join(bots), game(*range(1, count + 1))), {}
    lines = table(bots, *[result] * (count - 1))
    assert [line.points for line in lines.values()] == list(reversed(range(count)))
    assert (lines["a"].won, lines["b"].lost) == (count - 1, count - 1)
    rate(ladder, result)
    assert ladder["a"].versions["1"].elo == pytest.approx(1500 + K / 2)


def test_those_who_share_a_place_share_its_points_and_all_who_came_win_a_walkover():
    shared = table("abcd", *[match("a b c d", game(1, 1, 3, 3))] * 6)
    assert [(line.points, line.drawn) for line in shared.values()] == [(5, 6)] * 2 + [(1, 0)] * 2
    absent = table("abcde", match("a b c d e", walkover(1, 1, 1, 5, 5)))
    assert [line.points for line in absent.values()] == [1, 1, 1, 0, 0]


def test_scores_that_are_not_whole_count_exactly():
    narrow = match("a b", *[game(1, 2, scores=(0.1, -0.1))] * 3)
    narrower = match("c d", *[game(1, 2, scores=(0.1, -0.099999))] * 3)
    lines = table("cdab", narrow, narrower)
    assert [(line.bot, line.score_difference) for line in lines.values()] == [
        ("a", 0.6),
        ("c", 0.599997),
        ("d", -0.599997),
        ("b", -0.6),
    ]
    assert repr(table("ab", *[narrow] * 5)["a"].score_difference) == "3"


@pytest.mark.parametrize(("bots", "seats"), [(5, 5), (6, 5), (12, 6), (30, 6), (17, 16), (40, 16)])
def test_all_meet_and_sit_in_each_seat_equally_often(bots, seats):
    fixtures = list(schedule(range(bots), seats, 1))
    assert len(fixtures) == count_fixtures(bots, seats, 1)
    assert set(Counter((round, bot) for round, each in fixtures for bot in each).values()) == {1}
    assert len(set(Counter(seat for _, each in fixtures for seat in enumerate(each)).values())) == 1
    met = Counter(pair for _, each in fixtures for pair in combinations(sorted(each), 2))
    assert len(met) == bots * (bots - 1) // 2
    assert max(met.values()) - min(met.values()) <= 3


def test_the_formats_that_need_two_are_refused_and_the_others_fill_every_seat():
    field = Field(tuple("abcdefghijklm"), 6)
    for format in (RoundRobin(), Gauntlet(challengers=2), Divisions()):
        format.check(field)
        sizes = [len(set(bots)) for _, bots in format.opening(field)]
        assert sizes == [6] * format.count_opening(field)
    for format in (Swiss(), Knockout(), Groups()):
        with pytest.raises(InvalidInput, match="these matches have 6: choose a round robin"):
            format.check(field)
