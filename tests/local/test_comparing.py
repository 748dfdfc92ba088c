import pytest

from arena.league import Sprt
from arena.local import Comparison, compare
from arena.local.comparing import DEFAULT_TEST, Half
from arena.rules import GAMES
from sample_bots import Counter, Greedy, RandomBot
from tests.local import bots
from tests.rules.positions import house

QUICK = {"game": house("single-pack", max_deals=2), "seed": 1, "test": Sprt(0, 100)}


def test_the_verdict_follows_the_stronger_bot():
    better, worse = compare(Counter, RandomBot, **QUICK), compare(RandomBot, Counter, **QUICK)
    assert (better.verdict, worse.verdict) == ("better", "not better")
    assert better.estimate.elo > 0 > worse.estimate.elo
    assert better.points_a_deal[0] > 0 > worse.points_a_deal[0]


@pytest.mark.parametrize("game", ["single-pack", "three-handed", "four-handed"])
def test_mirroring_cancels_all_luck_between_identical_bots(game):
    rules = house(game, max_deals=2)
    comparison = compare(bots.Superstitious, bots.Superstitious, **{**QUICK, "game": rules})
    assert comparison.verdict == "not better"
    assert comparison.counts == [0, 0, comparison.games // 2, 0, 0]
    assert comparison.points_a_deal == (0, 0)


def test_it_stops_at_the_same_pair_in_any_process():
    here, there = compare(Counter, Greedy, **QUICK), compare("counter", "greedy", jobs=2, **QUICK)
    assert here.pairs == there.pairs


def test_it_is_undecided_when_the_games_run_out():
    comparison = compare(Counter, Greedy, max_games=5, **QUICK)
    assert (comparison.verdict, comparison.games) == ("undecided", 4)


def test_faults_are_counted_against_their_bot():
    comparison = compare(Greedy, bots.Raises, max_games=2, **QUICK)
    assert comparison.faults == {"Greedy": 0, "Raises": 6}
    assert comparison.results == (2, 0, 0)


def test_points_a_deal_have_the_interval_of_their_pairs():
    comparison = Comparison("new", "old", GAMES["partnership"], 0, DEFAULT_TEST)
    comparison.add(Half(2, 100, 4), Half(0, -40, 6))
    assert comparison.points_a_deal == (6, None)
    comparison.add(Half(2, 10, 5), Half(2, 10, 5))
    # Pairs of 6 and 2 points a deal: a standard error of 2.
    assert comparison.points_a_deal == (4, pytest.approx(1.96 * 2, abs=0.001))
