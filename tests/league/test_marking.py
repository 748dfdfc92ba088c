import random
from statistics import fmean

import pytest

from arena.errors import InvalidInput
from arena.league.marking import Scheme, Step, days_late, games_to_add, interval

BANDS = Scheme((Step(40, 10), Step(50, 20)))
SCALE = Scheme((Step(20, 0), Step(60, 30)), scale=True)


@pytest.mark.parametrize(
    ("percent", "banded", "scaled"),
    [
        (0, 0, 0),
        (20, 0, 0),
        (39.9, 0, 14.925),
        (40, 10, 15),
        (50, 20, 22.5),
        (60, 20, 30),
        (100, 20, 30),
    ],
)
def test_thresholds_step_and_a_scale_rises_in_a_line(percent, banded, scaled):
    assert (BANDS.points(percent), SCALE.points(percent)) == (banded, pytest.approx(scaled))


@pytest.mark.parametrize(
    ("steps", "scale", "cause"),
    [
        ([], False, "1 to 50 steps"),
        ([(50, 1)], True, "2 to 50 steps"),
        ([(101, 1)], False, "0% to 100%"),
        ([(50, float("nan"))], False, "points are"),
        ([(50, 1), (50, 2)], False, "more wins"),
        ([(40, 2), (50, 1)], False, "no fewer points"),
        ([(40, 0)], False, "some points"),
    ],
)
def test_a_scheme_that_makes_no_sense_is_refused(steps, scale, cause):
    with pytest.raises(InvalidInput, match=cause):
        Scheme(tuple(Step(*each) for each in steps), scale)


def test_a_few_wins_settle_nothing_and_many_do():
    assert not BANDS.judge([1.0] * 3).sure
    assert BANDS.judge([1.0] * 10).sure
    assert SCALE.judge([1.0] * 20).sure


def test_the_interval_is_narrower_when_mirroring_has_taken_out_the_luck():
    (low, high), (wide_low, wide_high) = interval([0.5] * 100), interval([0.0, 1.0] * 50)
    assert wide_low < low < 0.5 < high < wide_high


def test_each_round_doubles_the_games_up_to_the_cap():
    played = [0]
    while more := games_to_add(played[-1], 20, 410):
        played.append(played[-1] + more)
    assert played == [0, 20, 40, 80, 160, 320, 400]


def test_a_day_that_has_begun_counts_whole():
    assert [days_late(100 + s, 100) for s in (-5, 0, 0.1, 86_400, 86_401)] == [0, 0, 1, 1, 2]


def marked(share, alike, rng):
    """With `alike`, the games of a mirrored pair always end the same way: the worst case."""
    sets, won = [], lambda: rng.random() < share
    while not (verdict := BANDS.judge(sets)).sure and (
        more := games_to_add(2 * len(sets), 20, 400)
    ):
        sets += [(won() if alike else (won() + won()) / 2) for _ in range(more // 2)]
    return verdict, 2 * len(sets)


@pytest.mark.long
@pytest.mark.parametrize("alike", [False, True])
@pytest.mark.parametrize("percent", [20, 45, 50, 60, 80])
def test_in_simulation_a_mark_that_is_not_flagged_is_seldom_wrong(percent, alike):
    """The manual's figures are what this prints."""
    rng = random.Random(f"{percent} {alike}")
    runs = [marked(percent / 100, alike, rng) for _ in range(200)]
    wrong = [verdict.points != BANDS.points(percent) for verdict, _ in runs]
    unflagged = fmean(verdict.sure and each for (verdict, _), each in zip(runs, wrong, strict=True))
    flagged, games = fmean(not verdict.sure for verdict, _ in runs), fmean(n for _, n in runs)
    print(percent, alike, f"{games=:.0f} {flagged=:.1%} wrong={fmean(wrong):.1%} {unflagged=:.1%}")
    assert unflagged <= 0.05
    if percent in (20, 80):
        assert (flagged, games < 200) == (0, True)
    if percent == 50:
        assert flagged > 0.9
