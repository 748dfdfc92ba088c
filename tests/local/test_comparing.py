import pytest

from arena.league import PointsSprt, Sprt
from arena.local import Comparison, check, compare, play
from arena.local.comparing import DEFAULT_TEST
from arena.local.pairs import Half
from arena.match import verify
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
    assert comparison.same_moves
    assert "the same moves throughout" in repr(comparison)


def test_one_different_move_in_one_pair_is_not_the_same_moves():
    class Wayward(bots.Passive):
        def move(self, view):
            return view.legal[-1 if self.sitting.game == 1 and not view.played else 0]

    assert not compare(Wayward, bots.Passive, max_games=6, **QUICK).same_moves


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


@pytest.mark.parametrize("pair", [(Greedy, bots.Raises), (bots.Raises, Greedy)])
def test_a_verdict_by_points_has_a_caveat_once_either_bot_has_faulted(pair):
    by_points = {**QUICK, "max_games": 2, "test": PointsSprt(0, 5)}
    comparison = compare(*pair, **by_points)
    assert comparison.caveat.startswith("Do not rely on this: Raises faulted")
    assert "unreliable after faults" in repr(comparison)
    assert not compare(*pair, max_games=2, **QUICK).caveat
    assert not compare(Greedy, Greedy, **by_points).caveat


def test_a_forfeit_costs_more_points_than_playing_on_could():
    comparison = compare(bots.Raises, Greedy, max_games=2, **QUICK)
    assert all(half.lead <= -QUICK["game"].widest_lead for half in comparison.pairs[0])


def test_points_a_deal_have_the_interval_of_their_pairs():
    comparison = Comparison("new", "old", GAMES["partnership"], 0, DEFAULT_TEST)
    comparison.add(Half(2, 100, 4), Half(0, -40, 6))
    assert comparison.points_a_deal == (6, None)
    comparison.add(Half(2, 10, 5), Half(2, 10, 5))
    # Pairs of 6 and 2 points a deal: a standard error of 2.
    assert comparison.points_a_deal == (4, pytest.approx(1.96 * 2, abs=0.001))


def test_points_tell_apart_bots_that_win_equally_often():
    by_wins = Comparison("new", "old", GAMES["partnership"], 0, DEFAULT_TEST)
    by_points = Comparison("new", "old", GAMES["partnership"], 0, PointsSprt(0, 5))
    for _ in range(60):
        for comparison in by_wins, by_points:
            comparison.add(Half(2, 700, 7), Half(0, -500, 7))
    assert (by_wins.verdict, by_points.verdict) == ("not better", "better")
    assert by_points.more_games == 0


@pytest.mark.parametrize("game", ["single-pack", "three-handed"])
def test_its_games_are_kept_as_true_records_and_its_swings_point_into_them(game):
    options = {**QUICK, "game": house(game, max_deals=2), "max_games": 8}
    comparison = compare(Counter, Greedy, keep_record=True, **options)
    assert comparison.pairs == compare(Counter, Greedy, **options).pairs
    records, swings = comparison.records, comparison.swings(2)
    assert [len(record.games) for record in records] == [4, 4]
    assert all(map(verify, records))
    sizes = sorted(abs(one.lead + other.lead) for one, other in comparison.pairs)
    assert [abs(swing.lead) for swing in swings] == sizes[:-3:-1]
    for swing in swings:
        lead, moves = 0, []
        for record in records:
            played = record.games[swing.game - 1]
            names = [each.name for each in record.terms.players]
            lead += played.scores[names.index("Counter")] - played.scores[names.index("Greedy")]
            moves.append(played.deals[swing.deal - 1].each_move()[: swing.move])
        assert lead == swing.lead
        assert moves[0][:-1] == moves[1][:-1]
        assert moves[0][-1] != moves[1][-1]


def test_results_show_their_gist_in_a_line():
    game = QUICK["game"]
    compared = repr(compare(Greedy, Greedy, max_games=4, **QUICK))
    assert compared.startswith("<Comparison of Greedy with Greedy#2: undecided, +0 ± ")
    assert f"+0.0 ± 0.0 points a deal, 4 games of {game.name}, seed 1, the same moves" in compared
    assert repr(play(bots.Raises, Greedy, game=game, games=2, seed=1)) == (
        f"<Played 2 games of {game.name}, seed 1: Greedy won 2, Raises won 0; 6 faults>"
    )
    assert repr(check(Greedy, game=game)) == f"<Checked Greedy: 0 faults in {game.name}>"


def test_a_seed_deals_the_cards_that_it_dealt_in_0_1_0():
    # That release played pair n as game n of two matches that were not mirrored.
    options = {"game": QUICK["game"], "seed": 1}
    compared = compare(Counter, Greedy, max_games=6, keep_record=True, **options)
    for record, pair in zip(compared.records, [(Counter, Greedy), (Greedy, Counter)], strict=True):
        played = play(*pair, games=3, **options).record
        for ours, theirs in zip(record.games, played.games, strict=True):
            assert (ours.deals[0].pack, ours.scores) == (theirs.deals[0].pack, theirs.scores)
