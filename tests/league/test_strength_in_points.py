from math import inf, nan, sqrt
from random import Random
from statistics import fmean

import pytest

from arena.errors import InvalidInput
from arena.league import PairSums, PointsSprt, Sprt

TEST = PointsSprt(0, 15, alpha=0.05, beta=0.1)


def like_pinochle(random, lead):
    deals, cards = random.randint(8, 20), random.gauss(0, 600)
    swing = random.gauss(lead * deals, 600)
    return (swing / 2 + cards, swing / 2 - cards), deals


def mostly_level(random, lead):
    """As after a small change: now and then one game is turned round."""
    cards, draw = random.gauss(0, 650), random.random()
    swing = 1300 if draw < 0.02 + lead * 14 / 1300 else -1300 if draw > 0.98 else 0
    return (cards + swing, -cards), random.randint(8, 20)


def won_or_lost(random, lead):
    return [80 if random.random() < 0.5 + lead / 160 else -80 for _ in range(2)], 2


def run(pairs, lead, random):
    """The verdict, and for the thirtieth pair how many more were expected and were needed."""
    sums, expected = PairSums(), None
    while (verdict := TEST.verdict_at(TEST.llr(sums))) == "undecided":
        if sums.pairs == 30:
            expected = 30 * TEST.to_go(sums)
        sums.add(*pairs(random, lead))
    return verdict, expected, sums.pairs - 30


@pytest.mark.parametrize("pairs", [like_pinochle, mostly_level, won_or_lost])
@pytest.mark.parametrize(
    ("lead", "wrong", "stated"), [(0, "better", 0.05), (15, "not better", 0.1)]
)
def test_wrong_verdicts_are_no_commoner_than_stated(pairs, lead, wrong, stated):
    random, runs = Random(1), 400
    rate = fmean(run(pairs, lead, random)[0] == wrong for _ in range(runs))
    assert rate <= stated + 2 * sqrt(stated * (1 - stated) / runs)
    if pairs is not mostly_level:
        assert rate >= stated / 4


@pytest.mark.parametrize("lead", [0, 7.5, 15])
def test_about_as_many_pairs_are_needed_as_were_expected(lead):
    random = Random(1)
    ends = [end[1:] for _ in range(200) if (end := run(like_pinochle, lead, random))[1]]
    expected, needed = map(fmean, zip(*ends, strict=True))
    assert 0.6 < expected / needed < 1.4


def test_with_no_drift_the_wait_is_walds():
    # Halfway between the leads, it takes 2.944² over the information, and here that is 1.
    test = Sprt(-24.6, 24.6)
    assert test.information([25, 0, 0, 0, 25]) == pytest.approx(1, rel=0.01)
    assert test.to_go([25, 0, 0, 0, 25]) == pytest.approx(2.944**2, rel=0.01)
    assert test.to_go([0] * 5) is None


@pytest.mark.parametrize("games", [(650, -650), (0, 0)])
def test_a_few_level_pairs_decide_nothing_and_many_do(games):
    test, sums, verdicts = PointsSprt(0, max(games[0] / 20, 0.06)), PairSums(), []
    for _ in range(100):
        sums.add(games, 2)
        verdicts.append(test.verdict_at(test.llr(sums)))
    assert (set(verdicts[:40]), verdicts[-1]) == ({"undecided"}, "not better")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((5, 5), "points0 must be below points1"),
        ((0, nan), "within"),
        ((-inf, 0), "within"),
        ((0, 5, 0.5), "alpha"),
    ],
)
def test_a_test_that_could_not_work_is_refused(arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        PointsSprt(*arguments)


def test_a_rout_is_never_expected_to_take_long():
    sums, expected = PairSums(), []
    for _ in range(10):
        sums.add((-2000, -2500), 17)
        expected.append(TEST.to_go(sums))
    assert expected[:9] == [None] * 9
    assert expected[9] < 5
