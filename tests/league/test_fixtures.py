from collections import Counter
from itertools import combinations, groupby, islice, permutations
from operator import itemgetter

import pytest

from arena.errors import InvalidInput
from arena.league import count_fixtures, round_robin, schedule

# Every small field, and large ones with each remainder by 6.
SIZES = [*range(2, 33), 63, 64, 97, 120, 197, 200]
FIELDS = [(size, sides) for sides in (2, 3) for size in SIZES if size >= sides]


def rounds(size, sides, cycles=1):
    fixtures = groupby(schedule(range(size), sides, cycles), key=itemgetter(0))
    return [(number, [seats for _, seats in group]) for number, group in fixtures]


def test_four_entrants_follow_the_berger_table():
    assert round_robin("abcd") == [
        [("a", "d"), ("b", "c")],
        [("d", "c"), ("a", "b")],
        [("b", "d"), ("c", "a")],
    ]


@pytest.mark.parametrize("size", [3, 7, 21])
def test_an_odd_field_gives_everyone_one_bye(size):
    resting = [pair for pairs in round_robin(range(size)) for pair in pairs if None in pair]
    assert sorted(bot for pair in resting for bot in pair if bot is not None) == list(range(size))


@pytest.mark.parametrize("size", [2, 7, 12])
def test_a_two_sided_schedule_is_the_berger_table_without_byes(size):
    table = [[pair for pair in pairs if None not in pair] for pairs in round_robin(range(size))]
    assert rounds(size, 2) == list(enumerate(table, start=1))


def test_the_three_sided_order_never_changes_because_seasons_resume_by_position():
    def order(bots):
        return " ".join("".join(seats) for _, seats in schedule(bots, 3, 1))

    assert order("abcd") == "dbc adc abd dca bda bcd dab cdb cad acb bac cba"
    assert order("abcde") == "abc bcd cde dea eab ace bda ceb dac ebd"
    assert order("abcdef").startswith("fbc afc abf fcd bfd ace bcf fde cfe bda cdf ceb dfa dac ")


@pytest.mark.parametrize(("size", "sides"), FIELDS)
def test_every_two_bots_meet_equally_often_and_seats_are_even(size, sides):
    fixtures = [seats for _, seats in schedule(range(size), sides, 1)]
    assert len(fixtures) == count_fixtures(size, sides, 1)

    meetings = Counter(pair for seats in fixtures for pair in combinations(sorted(seats), 2))
    promised = 1 if sides == 2 else 3 if size % 2 else 6
    assert meetings == dict.fromkeys(combinations(range(size), 2), promised)

    seated = Counter(place for seats in fixtures for place in enumerate(seats))
    times = [seated[seat, bot] for seat in range(sides) for bot in range(size)]
    assert max(times) - min(times) == (sides == 2 and size % 2 == 0)


@pytest.mark.long
@pytest.mark.parametrize(("size", "sides"), FIELDS)
def test_rounds_keep_all_bots_busy_and_none_twice(size, sides):
    season = rounds(size, sides)
    assert [number for number, _ in season] == list(range(1, len(season) + 1))
    assert count_fixtures(size, sides, 1) / len(season) >= 0.6 * (size // sides)

    played = Counter(dict.fromkeys(range(size), 0))
    for _, fixtures in season:
        busy = [bot for seats in fixtures for bot in seats]
        assert len(busy) == len(set(busy))
        played.update(busy)
        assert max(played.values()) - min(played.values()) <= (1 if sides == 2 else 15)


@pytest.mark.parametrize(("size", "sides"), [(2, 2), (7, 2), (8, 2), (3, 3), (7, 3), (8, 3)])
def test_every_second_cycle_reverses_the_seats_and_rounds_count_on(size, sides):
    once = [fixtures for _, fixtures in rounds(size, sides)]
    back = [[seats[::-1] for seats in fixtures] for fixtures in once]
    assert rounds(size, sides, 3) == list(enumerate(once + back + once, start=1))
    assert count_fixtures(size, sides, 3) == 3 * sum(map(len, once))


@pytest.mark.parametrize("size", [3, 6, 9, 10])
def test_over_two_cycles_each_bot_sits_to_the_left_of_each_other_equally_often(size):
    fixtures = schedule(range(size), 3, 2)
    left = Counter((seats[seat - 1], seats[seat]) for _, seats in fixtures for seat in range(3))
    assert len({left[pair] for pair in permutations(range(size), 2)}) == 1


@pytest.mark.parametrize(("size", "sides"), [(20_000, 2), (20_000, 3), (20_001, 3)])
def test_the_first_fixtures_come_without_working_out_the_rest(size, sides):
    first = islice(schedule(range(size), sides, cycles=10**9), 10)
    assert [number for number, _ in first] == [1] * 10


@pytest.mark.parametrize(
    ("size", "sides", "cycles", "cause"),
    [
        (0, 2, 1, "at least 2 bots, not 0"),
        (1, 2, 1, "at least 2 bots, not 1"),
        (2, 3, 1, "at least 3 bots, not 2"),
        (17, 17, 1, "2 to 16 entrants, not 17"),
        (5, 2, 0, "at least 1 cycle, not 0"),
    ],
)
def test_an_impossible_season_is_refused_before_any_fixture_is_read(size, sides, cycles, cause):
    with pytest.raises(InvalidInput, match=cause):
        schedule(range(size), sides, cycles)
    with pytest.raises(InvalidInput, match=cause):
        count_fixtures(size, sides, cycles)


def test_a_round_robin_of_one_is_refused():
    with pytest.raises(InvalidInput, match="at least 2 bots"):
        round_robin(["alone"])
