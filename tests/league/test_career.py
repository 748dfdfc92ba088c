from arena.league import Rating
from arena.league.career import (
    MOST_MATCHES,
    MOST_POINTS,
    Career,
    games_by_opponent,
    rate_noting_changes,
    unrate,
)
from tests.league.matches import game, match, walkover


def test_a_career_stays_small_and_runs_evenly_from_the_first_rating_to_the_last():
    career = Career()
    for at in range(1_000):
        career.moved(at, 1500.0 + at)
        career.played(str(at))
        times = [point.at for point in career.points]
        assert times == [*range(0, at, career.stride), at]
        assert min(at, MOST_POINTS // 2) < len(times) <= MOST_POINTS
    assert career.matches == [str(999 - back) for back in range(MOST_MATCHES)]


def test_a_void_gives_back_just_what_its_match_moved():
    ladder, voided = {}, match("a b", game(1, 2))
    shifts = rate_noting_changes(ladder, voided)
    [later, _] = rate_noting_changes(ladder, match("a c", game(1, 2)))
    unrate(ladder, voided, shifts)
    assert ladder["b"].versions["1"] == Rating(1500, 0)
    assert ladder["a"].versions["1"] == Rating(1500 + later.elo, 1)


def test_meetings_count_rated_games_from_both_sides():
    met = games_by_opponent(match("a b", game(1, 2), game(1, 2), game(1, 1), walkover(2, 1)))
    assert met == {
        ("a", "b", "won"): 2,
        ("b", "a", "lost"): 2,
        ("a", "b", "drawn"): 1,
        ("b", "a", "drawn"): 1,
    }
