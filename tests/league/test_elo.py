import pytest
from hypothesis import given, settings

from arena.league import BotRatings, Rating, elo_change, rate
from tests.league.matches import game, match, seasons, walkover


def ladder_after(*results):
    ladder = {}
    for result in results:
        rate(ladder, result)
    return ladder


def elos(ladder):
    return {bot: entry.versions[entry.current].elo for bot, entry in ladder.items()}


def test_a_lead_of_400_expects_ten_wins_to_one():
    assert elo_change(1900, 1500, 1, k=11) == pytest.approx(1)
    assert elo_change(1900, 1500, 0, k=11) == pytest.approx(-10)


def test_no_gap_is_too_wide_to_rate():
    assert elo_change(0, 1e9, 1, k=16) == 16
    assert elo_change(1e9, 0, 1, k=16) == 0


def test_newcomers_start_at_1500_and_k_is_16():
    assert ladder_after(match("a b", game(1, 2), began=5.0)) == {
        "a": BotRatings("1", 5.0, {"1": Rating(1508, 1)}),
        "b": BotRatings("1", 5.0, {"1": Rating(1492, 1)}),
    }


def test_a_match_is_rated_game_by_game():
    ladder = ladder_after(match("a b", game(1, 2), game(2, 1)))
    assert ladder["a"].versions["1"].games == 2
    assert elos(ladder)["a"] == pytest.approx(1508 - 16 / (1 + 10 ** (-16 / 400)))


@pytest.mark.parametrize(
    ("places", "expected"),
    [((2, 3, 1), [1500, 1492, 1508]), ((1, 1, 3), [1504, 1504, 1492]), ((1, 1, 1), [1500] * 3)],
)
def test_a_three_sided_game_is_three_pairings_that_share_k(places, expected):
    assert list(elos(ladder_after(match("a b c", game(*places)))).values()) == expected


def test_the_order_of_seats_does_not_matter():
    first = match("a b", game(1, 2))
    one = ladder_after(first, match("a b c", game(3, 1, 2)))
    other = ladder_after(first, match("c a b", game(2, 3, 1)))
    assert elos(one) == pytest.approx(elos(other))


@settings(max_examples=25)
@given(seasons)
def test_the_sum_of_ratings_is_kept(results):
    ladder = ladder_after(*results)
    assert sum(elos(ladder).values()) == pytest.approx(1500 * len(ladder))


def test_only_games_that_began_are_rated():
    played = match("a b", game(1, 2))
    assert ladder_after(match("a b", game(1, 2), walkover(1, 2))) == ladder_after(played)
    assert ladder_after(played, match("a@2 c", walkover(1, 2), began=9.0)) == ladder_after(played)
    assert ladder_after(match("a b", set_aside="it crashed")) == {}


def test_a_new_version_starts_from_the_current_rating_with_no_games():
    ladder = {
        "a": BotRatings("2", 1.0, {"2": Rating(1700, 40), "1": Rating(1300, 9)}),
        "b": BotRatings("1", 1.0, {"1": Rating(1700, 3)}),
    }
    rate(ladder, match("a@3 b", game(1, 2), began=2.0))
    versions = {"1": Rating(1300, 9), "2": Rating(1700, 40), "3": Rating(1708, 1)}
    assert ladder["a"] == BotRatings("3", 2.0, versions)


def test_a_late_result_of_an_old_version_moves_only_that_version():
    ladder = ladder_after(match("a b", game(1, 2)), match("a@2 b", game(1, 2), began=9.0))
    old, new = ladder["a"].versions.values()
    rate(ladder, match("a c", game(2, 1), began=5.0))
    assert (ladder["a"].current, ladder["a"].since) == ("2", 9.0)
    assert ladder["a"].versions["2"] == new
    assert ladder["a"].versions["1"].elo < old.elo


def test_going_back_to_an_old_version_takes_up_its_own_rating():
    ladder = ladder_after(
        match("a b", game(1, 1), began=1.0),
        match("a@2 b", game(2, 1), began=2.0),
        match("a c", game(1, 2), began=3.0),
    )
    assert ladder["a"].current == "1"
    assert ladder["a"].versions["1"] == Rating(1508, 2)
