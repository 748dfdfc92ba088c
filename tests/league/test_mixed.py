import pytest
from msgspec.structs import replace

from arena.errors import InvalidInput
from arena.league import BotRatings, K, Rating, contests, head_to_head, rate, tally
from tests.league.matches import game, match


def mixed(*places, sides=(0, 1, 0, 1), **options):
    """One game, of a and c against b and d."""
    return match("a b c d", replace(game(*places, **options), sides=sides))


def column(result, name):
    return [tally(result)[bot, name] for bot in "abcd"]


def elos(result, **before):
    ladder = {bot: BotRatings("1", 0, {"1": Rating(elo)}) for bot, elo in before.items()}
    rate(ladder, result)
    return {bot: entry.versions["1"].elo for bot, entry in ladder.items()}


def test_partners_win_together_and_take_their_points_from_their_opponents_only():
    result = mixed(1, 2, 1, 2, scores=(1500, 700, 1500, 700))
    assert column(result, "won") == [1, 0, 1, 0]
    assert column(result, "score_against") == [700, 1500, 700, 1500]
    assert +head_to_head(result) == {(ours, theirs): 2 for ours in "ac" for theirs in "bd"}
    assert list(contests(result)) == [(0, (0, 2), (1, 3), 1.0)]


def test_a_level_game_is_drawn_by_all_four():
    result = mixed(1, 1, 1, 1)
    assert (column(result, "drawn"), column(result, "points")) == ([1] * 4, [2] * 4)


def test_a_side_is_as_strong_as_its_mean_and_partners_share_its_change():
    after = elos(mixed(1, 2, 1, 2), a=1700, c=1300)
    assert after == {"a": 1700 + K / 4, "c": 1300 + K / 4, "b": 1500 - K / 4, "d": 1500 - K / 4}


@pytest.mark.parametrize("rated", [True, False])
def test_a_forfeit_is_the_offenders_loss_and_a_win_for_the_other_three(rated):
    result = mixed(4, 1, 1, 1, rated=rated)
    assert (column(result, "lost"), column(result, "won")) == ([1, 0, 0, 0], [0, 1, 1, 1])
    assert column(result, "points") == [0, 4, 4, 4]


def test_a_forfeit_rates_the_offender_against_its_opponents_and_leaves_its_partner_out():
    result = mixed(4, 1, 1, 1)
    assert list(contests(result)) == [(0, (0,), (1, 3), 0.0)]
    assert elos(result) == {"a": 1500 - K / 2, "b": 1500 + K / 4, "d": 1500 + K / 4}


@pytest.mark.parametrize(
    ("places", "meetings"),
    [
        ((4, 1, 4, 1), [((0, 2), (1, 3))]),
        ((4, 4, 1, 1), [((0,), (3,)), ((1,), (2,))]),
        ((4, 4, 4, 1), [((0, 2), (3,))]),
        ((4, 4, 4, 4), []),
    ],
)
def test_several_offenders_lose_only_to_opponents_who_stayed(places, meetings):
    assert list(contests(mixed(*places))) == [(0, *sides, 0.0) for sides in meetings]


def test_an_unrated_result_has_no_contests_and_moves_no_rating():
    result = replace(mixed(1, 2, 1, 2), rated=False)
    assert (list(contests(result)), elos(result)) == ([], {})


@pytest.mark.parametrize("sides", [(0, 0, 0, 1), (0, 1, 2, 3)])
def test_four_entrants_with_partners_play_two_to_a_side(sides):
    with pytest.raises(InvalidInput, match="two to a side"):
        mixed(1, 2, 1, 2, sides=sides)
