import subprocess
import sys
from itertools import product
from math import inf, isfinite, nan
from random import Random
from statistics import fmean

import pytest
from hypothesis import given, settings
from msgspec.structs import replace

from arena.errors import InvalidInput
from arena.league import Luck, fit_ratings
from arena.league import fit as fitting
from arena.league.elo import elo_lead, expected_score
from arena.league.evidence import Evidence
from arena.league.fitted import anchored, ranked
from benchmarks.ratings import CASES, coverage
from tests.league.matches import game, match, seasons, walkover

WIN, DRAW, LOSS = game(1, 2), game(1, 1), game(2, 1)


def series(bots, won, lost, **options):
    return [match(bots, each, **options) for each in [WIN] * won + [LOSS] * lost]


def evidence_of(results):
    evidence = Evidence()
    for result in results:
        evidence.add(result)
    return evidence


def fit(results, labels=None):
    return {each.bot: each for each in fitting.fit(evidence_of(results), labels)}


def test_fitted_ratings_expect_each_entrant_to_win_as_often_as_it_did():
    wins = [[0, 7, 1.5], [2, 0, 4], [0.5, 6, 0]]
    elos = fit_ratings(wins)
    for i, row in enumerate(wins):
        owed = sum((row[j] + wins[j][i]) * expected_score(elos[i] - elos[j]) for j in range(3))
        assert owed == pytest.approx(sum(row), abs=1e-3)
    assert sum(elos) == pytest.approx(0, abs=1e-6)
    assert max(fit_ratings(wins, prior=5)) < max(elos)


@pytest.mark.parametrize(
    "wins", [[[0, 1]], [[0, 1], [2]], [[0, -1], [1, 0]], [[nan]], [[inf]], "a"]
)
def test_wins_must_be_a_square_table_of_counts(wins):
    with pytest.raises(InvalidInput, match="square table"):
        fit_ratings(wins)


@pytest.mark.long
def test_the_package_and_the_worker_load_no_numpy():
    code = "import sys, arena.league, workers.worker; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("outcome", [WIN, LOSS, DRAW])
@pytest.mark.parametrize("games", [0, 1, 2_000])
def test_all_wins_all_losses_all_draws_and_no_games_give_finite_figures(outcome, games):
    ratings = fit([match("a b", *[outcome] * games, walkover(1, 2))]).values()
    assert len(ratings) == (2 if games else 0)
    assert all(isfinite(each.elo) and 0 < each.error < 1_000 for each in ratings)
    won = games * outcome.outcome(0, 1)
    assert all(map(isfinite, fit_ratings([[0, won], [games - won, 0]])))


@settings(max_examples=25)
@given(seasons)
def test_the_same_results_in_another_order_give_the_same_evidence(results):
    assert evidence_of(results) == evidence_of(reversed(results))


def test_on_a_lopsided_schedule_ratings_come_from_one_joint_fit_and_not_from_raw_scores():
    # `good` wins 30% and `poor` 70%, but against very different opponents.
    schedule = series("good best", 60, 140) + series("poor worst", 140, 60)
    ratings = fit(schedule + series("best worst", 196, 4))
    assert sorted(ratings, key=lambda bot: -ratings[bot].elo) == ["best", "good", "poor", "worst"]
    assert ratings["best"].elo - ratings["good"].elo == pytest.approx(elo_lead(0.7), abs=5)


def test_a_new_version_starts_from_its_predecessor_and_has_no_place_until_it_is_known():
    past = series("a b", 320, 80) + series("b c", 200, 200)
    before = fit(past)["a"]
    after = fit([*past, match("a@2 b", *[WIN] * 4, LOSS, began=1)])
    assert (after["a"].version, after["a"].games) == ("2", 5)
    assert after["a"].elo - after["b"].elo == pytest.approx(elo_lead(0.8), abs=5)
    assert ranked(after.values())[0] == (0, after["a"])
    assert not any(each.provisional for each in (before, after["b"], after["c"]))
    assert before.as_version("2").elo == before.elo
    assert before.as_version("2").provisional
    proved = fit(past + series("a@2 b", 100, 300, began=1))
    assert [(place, each.bot) for place, each in ranked(proved.values())][-1] == (3, "a")


def test_a_bots_present_version_is_shown_if_it_has_played():
    results = [match("a@new b", WIN, began=1), match("a@frozen b", LOSS, began=2)]
    assert fit(results, {"a": "new"})["a"].version == "new"
    assert fit(results, {"a": "newer"})["a"].version == "frozen"


def test_groups_that_never_met_are_marked_and_do_not_blur_each_other():
    main = series("b c", 120, 80) + series("c d", 100, 100)
    ratings = fit(series("a e", 150, 50) + main)
    assert [ratings[bot].group for bot in "abcde"] == [2, 1, 1, 1, 2]
    assert ratings["b"].error == pytest.approx(fit(main)["b"].error)
    assert sorted(place for place, _ in ranked(ratings.values())) == [1, 1, 2, 2, 3]


def test_an_anchor_holds_the_scale_still_when_a_strong_bot_joins():
    past = series("a b", 120, 80)
    for results in (past, past + series("c a", 180, 20)):
        ratings = {each.bot: each.elo for each in anchored(list(fit(results).values()), "b")}
        assert ratings["b"] == 1500
        assert ratings["a"] == pytest.approx(1500 + elo_lead(0.6), abs=5)


def test_luck_is_subtracted_from_the_score_whoever_is_seated_first():
    evidence, lucky, unlucky = Evidence(), Luck("m", ((0.1, -0.1),)), Luck("m", ((-0.1, 0.1),))
    for results, luck in ((series("a b", 60, 40), lucky), (series("b a", 40, 60), unlucky)):
        for result in results:
            evidence.add(result)
            evidence.add_luck(result, luck)
    assert [each.elo for each in fitting.fit(evidence)] == pytest.approx([1500, 1500], abs=2)


def test_a_match_that_is_taken_back_leaves_no_trace_even_of_a_version():
    past, luck = series("a b", 30, 10), Luck("m", ((0.3, -0.1, -0.2),))
    evidence, voided = evidence_of(past), match("a@2 b c", game(1, 2, 3), began=1)
    evidence.add(voided)
    evidence.add_luck(voided, luck)
    evidence.add(voided, luck, times=-1)
    assert fitting.fit(evidence) == list(fit(past).values())


def test_a_challenge_is_no_evidence():
    assert not fit([replace(match("a b", WIN), rated=False)])


def test_the_halves_of_a_mirrored_pair_are_matched_by_their_match_and_not_by_their_order():
    """Each side wins with the good cards, which shows the bots to be level very quickly."""
    pairs = [match("a b", WIN, LOSS)] * 38 + [match("a b", WIN, WIN), match("b a", WIN, WIN)]
    Random(1).shuffle(pairs)
    assert fit(pairs)["a"].error < fit(series("a b", 40, 40))["a"].error / 2


def test_errors_found_in_blocks_are_near_those_found_at_once(monkeypatch):
    results = [each for a in range(9) for b in range(a) for each in series(f"{a} {b}", 3, 2)]
    whole = fit(results)
    monkeypatch.setattr(fitting, "_BLOCK", 4)
    for bot, rating in fit(results).items():
        assert rating.error == pytest.approx(whole[bot].error, rel=0.15)


@pytest.mark.long
@pytest.mark.parametrize(
    "name", ["mirrored", "luck, mixed", "three-handed", "four", "points, mirrored, luck", "returns"]
)
def test_intervals_cover_the_truth_about_95_times_in_100(name):
    # Of only 500 intervals, so the band is wider than the benchmark's.
    assert 0.92 <= coverage(CASES[name], bots=100, leagues=5, seed=1).covered <= 0.98


def league_of_versions(rng, bots, games):
    """Each bot has three versions, and each era's meet. Returns the results and true ratings."""
    truth = {(bot, era): rng.gauss(0, 120) for bot in range(bots) for era in range(3)}
    results = []
    for era, _ in product(range(3), range(games * bots // 4)):
        a, b = rng.sample(range(bots), 2)
        # The first half of the bots never change.
        one, other = ((bot, era * (bot >= bots // 2)) for bot in (a, b))
        chance = expected_score(truth[one] - truth[other])
        played = [WIN if rng.random() < chance else LOSS for _ in range(2)]
        results.append(match("{}@{} {}@{}".format(*one, *other), *played, began=era))
    return results, truth


@pytest.mark.long
@pytest.mark.parametrize("block", [400, 25])
def test_the_interval_of_a_versions_change_covers_the_truth_about_95_times_in_100(
    monkeypatch, block
):
    monkeypatch.setattr(fitting, "_HISTORY_BLOCK", block)
    covered = []
    for seed in range(10):
        results, truth = league_of_versions(Random(seed), bots=40, games=80)
        for bot, rating in fit(results).items():
            for era, version in enumerate(rating.versions[1:], 1):
                change = truth[int(bot), era] - truth[int(bot), era - 1]
                covered.append(abs(version.change - change) <= version.change_error)
    assert len(covered) == 400
    assert 0.92 <= fmean(covered) <= 0.98


def test_two_versions_differ_by_their_results_and_share_the_doubt_about_the_rest():
    """The ladder hardly knows where `b` stands, but both versions have met it often."""
    results = series("a@old b", 200, 200) + series("a@new b", 300, 100, began=1)
    results += series("b c", 1, 1) + series("c d", 200, 200) + series("d e", 200, 200)
    rated = fit(results)
    old, new = rated["a"].versions
    assert (old.label, old.games, old.change, rated["b"].versions) == ("old", 400, None, ())
    assert (new.rating, new.error) == pytest.approx((rated["a"].elo, rated["a"].error))
    assert new.change == pytest.approx(new.rating - old.rating)
    assert new.change == pytest.approx(elo_lead(0.75), abs=6)
    assert new.change_error == pytest.approx(52, abs=2)  # Two binomials, of 400 games each.
    assert min(old.error, new.error) > 2 * new.change_error
