"""Ranking by points."""

from dataclasses import replace

import pytest
from msgspec import structs

from arena.games.rules import Spec
from arena.league import GameResult, Luck, standings, tally
from arena.league.evidence import PointsEvidence
from arena.league.fit_points import fit_points
from arena.league.formats import Field, History, Knockout, Meeting, Swiss
from arena.league.points import leads, margins
from arena.rules import GAMES
from tests.league.matches import game, match, walkover

PINOCHLE = GAMES["partnership"]
POKER = Spec(kind="p", name="p", base="p", seats=2, sides=2, worst_score=-10, best_score=10)


def hand(won):
    return game(1 + (won < 0), 1 + (won > 0), scores=(won, -won))


def fitted(rules, *results):
    evidence = PointsEvidence(rules=rules)
    for result in results:
        evidence.add(result)
    return fit_points(evidence, rules)


def means(rules, *results):
    return {bot: each.mean for bot, each in fitted(rules, *results).items()}


def test_one_large_pot_outweighs_many_small_ones_on_the_ladder_and_in_every_table():
    result = match("a b", *[hand(-0.5), hand(-0.5), hand(-0.5), hand(9.5)] * 25)
    assert means(POKER, result) == pytest.approx({"a": 2, "b": -2}, abs=0.001)
    table = standings("ba", tally(result, scored_by=POKER), {})
    assert [(line.bot, line.points, line.won) for line in table] == [
        ("a", 200, 25),
        ("b", -200, 75),
    ]
    played = History([Meeting("m", 1, ("a", "b"), True, result)])
    assert Knockout().report(Field(("b", "a"), 2, POKER), played).standings[0].bot == "a"
    swiss = Swiss(rounds=1).report(Field(("b", "a", "c"), 2, POKER), played).standings
    assert [(line.bot, line.points) for line in swiss] == [("a", 200), ("c", 0), ("b", -200)]


def test_meeting_only_weak_bots_gains_nothing():
    results = match("a c", *[hand(3)] * 50), match("b a", *[hand(0.5)] * 50)
    assert means(POKER, *results) == pytest.approx({"a": 5 / 3, "b": 8 / 3, "c": -13 / 3}, abs=0.01)


def test_pinochle_counts_each_deal_alike_however_long_its_game():
    short, long = (
        GameResult((1, 2), (1500, 500), 4, True),
        GameResult((2, 1), (1300, 1500), 12, True),
    )
    assert means(PINOCHLE, match("a b", short, long))["a"] == pytest.approx(800 / 16 / 2, abs=0.01)


def test_few_games_or_games_that_are_all_alike_claim_no_certainty():
    assert fitted(POKER, match("a b", hand(1)))["a"].error == 20
    assert 0.01 < fitted(POKER, match("a b", *[hand(1)] * 100))["a"].error < 0.1


def test_luck_is_taken_out_if_it_was_weighed_in_points_and_a_void_leaves_nothing():
    result, evidence = match("b a", hand(3), hand(1 / 3)), PointsEvidence(rules=POKER)
    shares = ((0.2, -0.2),) * 2
    evidence.add(result, Luck("m", shares))
    assert fit_points(evidence, POKER) == fitted(POKER, result)
    evidence.add_luck(result, luck := Luck("m", shares, ((2, -2), (1 / 3, -1 / 3))))
    assert fit_points(evidence, POKER)["b"].mean == pytest.approx(0.5, abs=0.01)
    evidence.add(result, luck, -1)
    assert not any(map(any, evidence.sums.values()))
    assert fit_points(evidence, POKER) == {}


@pytest.mark.parametrize(
    ("rules", "forfeited", "at_worst"),
    [
        (POKER, GameResult((2, 1), (3, -3), 1, True, forfeit=True), hand(-10)),
        # It is set at the highest bid. The first release did not mark a forfeit.
        (
            PINOCHLE,
            GameResult((2, 1), (1400, 0), 5, True),
            GameResult((2, 1), (-2600, 1500), 5, True),
        ),
        (
            replace(PINOCHLE, max_deals=2),
            GameResult((2, 1), (-300, 200), 2, True, forfeit=True),
            GameResult((2, 1), (-4300, 1700), 2, True),
        ),
    ],
)
def test_a_forfeit_is_no_better_than_the_worst_that_playing_on_could_bring(
    rules, forfeited, at_worst
):
    [left], [stayed] = (leads(match("a b", each), rules) for each in (forfeited, at_worst))
    assert left.points <= stayed.points < 0
    assert left.deals == stayed.deals
    for each in (forfeited, walkover(2, 1)):
        assert margins(each, rules)[0] <= 2 * margins(at_worst, rules)[0]
        assert margins(each, rules)[1] == 0


def test_a_bot_cannot_take_the_good_seat_and_leave_but_a_walkover_alone_rates_nobody():
    def counted(*games):
        return [each.points for each in leads(match("a b", *games), POKER)]

    away = walkover(2, 1)
    assert counted(hand(10), away, away, away) == [20, -20]
    assert counted(hand(10), hand(-10), away, away) == [20, -20]
    assert counted(away, away) == counted(structs.replace(hand(1), rated=False), away) == []


def test_an_absence_after_giving_way_is_not_charged():
    left = match("a b", hand(1), walkover(2, 1))
    assert [lead.points for lead in leads(left, POKER)] == [2, -20]
    assert [lead.points for lead in leads(structs.replace(left, excused=True), POKER)] == [2]


def test_a_forfeit_at_a_table_of_many_says_nothing_of_the_others():
    broken = GameResult((1, 4, 2, 2), (2, 0, -1, -1), 1, True, forfeit=True)
    found = leads(match("a b c d", broken), replace(POKER, seats=4, sides=4))
    assert [(*each.contest.ours, *each.contest.theirs, each.points) for each in found] == [
        (0, 1, 20),
        (1, 2, -20),
        (1, 3, -20),
    ]


def test_a_versions_change_in_points_has_the_interval_of_two_means():
    old = match("a@old b", *[hand(3), hand(3), hand(-1), hand(-1)] * 50)
    new = match("a@new b", *[hand(4), hand(4), hand(0), hand(0)] * 50, began=1)
    before, after = fitted(POKER, old, new)["a"].versions
    assert (before.change, after.change) == (None, pytest.approx(2, abs=0.01))
    # Each has 100 rounds, whose leads lie 4 from their mean.
    assert after.change_error == pytest.approx(1.96 * 4 * (2 / 100) ** 0.5, rel=0.05)
