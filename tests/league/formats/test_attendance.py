"""Bots that never come to their matches."""

from random import Random

import pytest
from msgspec.structs import replace

from arena.league import GameResult
from arena.league.formats import Gauntlet, Groups, Knockout, Swiss
from tests.league.formats.playing import Season, by_seed, result_of


def without(*absent):
    def judge(bots):
        if set(bots).isdisjoint(absent):
            (game,) = (result := by_seed(bots)).games
            scores = tuple(1500 // place for place in game.places)
            return replace(result, games=(replace(game, scores=scores),))
        places = tuple(1 + (bot in absent) for bot in bots)
        return replace(result_of(bots, places), games=(GameResult(places, (0, 0), 0, False),))

    return judge


def ties_of(season):
    return [tie for round in season.report().stages[-1].bracket for tie in round.ties]


def test_a_finalist_that_never_came_shares_the_last_place():
    season = Season(Knockout().for_new_season(), 4).play(without("1", "4"))
    assert season.places() == {"2": 1, "3": 2, "1": 3, "4": 3}


def test_a_level_tie_goes_to_the_bot_that_has_played_before_the_higher_seed():
    season = Season(Knockout(1).for_new_season(), 3)
    season.step()
    final = ties_of(season.play(without("1", "2")))[-1]
    assert (final.winner, final.decided_by, len(final.matches)) == ("2", "attendance", 2)
    assert season.places() == {"2": 1, "3": 2, "1": 3}


def test_a_match_in_a_group_counts_as_having_played_in_the_play_off():
    season = Season(Groups(1).for_new_season(), 3)
    season.step()
    assert season.play(without("1")).places() == {"2": 1, "1": 2, "3": 3}


def test_to_win_a_walkover_is_to_have_come_and_a_bye_is_no_absence():
    season = Season(Knockout().for_new_season(), 3)
    season.step(without("2"))
    assert season.places() == {"1": 1, "3": 1, "2": 3}


def test_a_bot_that_comes_late_is_placed_by_the_bracket_and_its_earlier_tie_stands():
    season = Season(Knockout(0).for_new_season(), 4)
    season.step(without("1", "4"))
    assert season.play().places() == {"1": 1, "2": 2, "3": 3, "4": 4}
    assert ties_of(season)[0].decided_by == "seed"


def test_a_bot_that_never_came_does_not_leave_its_group_above_one_that_lost_every_game():
    season = Season(Groups(1).for_new_season(), 3)
    season.play(lambda bots: None if set(bots) == {"2", "3"} else without("2")(bots))
    assert season.qualified == ("1", "3")


def test_a_group_that_nobody_came_to_gives_the_lowest_seeds():
    season = Season(Groups(2).for_new_season(), 4).play(without("1", "4"))
    assert set(season.qualified[:2]) == {"2", "3"}


@pytest.mark.parametrize("format", [Knockout(1), Groups(extra_matches=0), Swiss(), Gauntlet()])
def test_whoever_stays_away_is_placed_below_all_who_came(format):
    for seed in range(100):
        random = Random(seed)
        season = Season(format.for_new_season(), size := random.randint(2, 17))
        absent = random.sample(season.field.bots, random.randint(1, size - 1))
        places = season.play(without(*absent)).places()
        assert {bot for bot in places if places[bot] > size - len(absent)} == set(absent)
