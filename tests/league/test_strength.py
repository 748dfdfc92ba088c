from functools import cache
from math import inf, isfinite, log, log10, nan, sqrt
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import InvalidInput
from arena.league import Sprt, estimate, sprt_llr

a_count = st.sampled_from([0, 0, 1, 2, 50, 10**9])
any_counts = st.tuples(*[a_count] * 3) | st.tuples(*[a_count] * 5)


def score_of(lead):
    return 1 / (1 + 10 ** (-lead / 400))


def single_games(score):
    return [1 - score, 0, score]


def mirrored_pairs(score):
    """Half of the pairs are split, because the cards decide both games."""
    return [0.75 - score, 0, 0.5, 0, score - 0.25]


def drawish_pairs(score):
    edge = score - 0.5
    return [0.05 - edge / 2, 0.2 - edge, 0.5, 0.2 + edge, 0.05 + edge / 2]


def test_an_estimate_follows_from_the_mean_score_and_its_standard_error():
    margin = 1.96 * sqrt(0.6 * 0.4 / 100)
    odds = (0.6 + margin) / (0.4 - margin) / ((0.6 - margin) / (0.4 + margin))
    found = estimate([40, 0, 60])
    assert found.elo == pytest.approx(400 * log10(1.5))
    assert found.error == pytest.approx(200 * log10(odds), abs=0.01)
    assert found.los == pytest.approx(0.9794, abs=1e-4)


def test_split_pairs_narrow_the_interval_of_the_same_games():
    games, pairs = estimate([80, 0, 120]), estimate([5, 0, 70, 0, 25])
    assert pairs.elo == pytest.approx(games.elo)
    assert pairs.error < 0.8 * games.error


@given(any_counts)
def test_all_figures_are_finite_and_opposite_for_the_opponent(counts):
    ours, theirs = estimate(counts), estimate(counts[::-1])
    assert all(map(isfinite, [ours.elo, ours.error, sprt_llr(counts, -2000, 2000)]))
    assert ours.error > 0
    assert ours.elo == pytest.approx(-theirs.elo, abs=1e-3)
    assert ours.los == pytest.approx(1 - theirs.los, abs=1e-6)
    assert sprt_llr(counts, 0, 10) == pytest.approx(-sprt_llr(counts[::-1], -10, 0), abs=1e-3)


@pytest.mark.parametrize("counts", [[0, 0, 0], [0, 0, 1], [1, 0, 0], [0, 2, 0], [0, 0, 2, 0, 0]])
def test_a_few_like_results_claim_no_certainty(counts):
    found = estimate(counts)
    assert found.error > max(abs(found.elo), 100)
    assert 0.05 < found.los < 0.95


def test_a_clean_sweep_is_rated_above_a_near_one():
    assert estimate([0, 0, 50]).elo > estimate([0, 1, 49]).elo > estimate([1, 0, 49]).elo


@pytest.mark.parametrize(("losses", "wins"), [(0, 0), (0, 7), (7, 0), (450, 550)])
def test_without_draws_the_ratio_is_walds(losses, wins):
    low, high = score_of(-5), score_of(20)
    walds = wins * log(high / low) + losses * log((1 - high) / (1 - low))
    assert sprt_llr([losses, 0, wins], -5, 20) == pytest.approx(walds)


def test_the_bounds_follow_from_the_error_rates():
    assert Sprt(0, 10, alpha=0.01, beta=0.1).bounds == pytest.approx((log(10 / 99), log(90)))


@pytest.mark.parametrize(
    ("one", "verdict"),
    [
        ([0, 0, 1], "better"),
        ([0, 1, 0], "not better"),
        ([1, 0, 0], "not better"),
        ([0, 0, 0, 0, 1], "better"),
        ([0, 0, 1, 0, 0], "not better"),
    ],
)
def test_like_results_decide_in_the_end_but_not_on_a_handful(one, verdict):
    test = Sprt(0, 20)
    assert {test.verdict([n * each for each in one]) for n in range(40)} == {"undecided"}
    assert test.verdict([60 * each for each in one]) == verdict


verdict_of = cache(Sprt(-50, 50, alpha=0.05, beta=0.1).verdict)


@pytest.mark.long
@pytest.mark.parametrize("chances", [single_games, mirrored_pairs, drawish_pairs])
@pytest.mark.parametrize(
    ("lead", "wrong", "stated"), [(-50, "better", 0.05), (50, "not better", 0.1)]
)
def test_wrong_verdicts_are_about_as_rare_as_stated(chances, lead, wrong, stated):
    weights, random, runs = chances(score_of(lead)), Random(1), 500
    assert sum(weights) == pytest.approx(1)

    def run():
        counts = [0] * len(weights)
        while True:
            counts[random.choices(range(len(weights)), weights)[0]] += 1
            if (answer := verdict_of(tuple(counts))) != "undecided":
                return answer

    rate = sum(run() == wrong for _ in range(runs)) / runs
    assert stated / 3 <= rate <= stated + 2 * sqrt(stated * (1 - stated) / runs)


@pytest.mark.parametrize(
    "counts", [[], [1, 2], [1, 2, 3, 4], [1, -1, 1], [1, 0.5, 1], [nan, 1, 1], [1, 1, inf], "123"]
)
def test_bad_counts_are_refused(counts):
    with pytest.raises(InvalidInput, match="count"):
        estimate(counts)
    with pytest.raises(InvalidInput, match="count"):
        sprt_llr(counts, 0, 10)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((10, 10), "elo0 must be below elo1"),
        ((0, nan), "within ±2000 Elo"),
        ((-1e6, 0), "within ±2000 Elo"),
        ((0, 10, 0, 0.05), "alpha must be above 0"),
        ((0, 10, 0.05, 0.5), "beta must be above 0 and below 0.5"),
    ],
)
def test_a_test_that_could_not_work_is_refused(arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        Sprt(*arguments)
