"""Round robins of four, gauntlets and divisions: the formats that need no results."""

from collections import Counter
from itertools import islice

import pytest

from arena.errors import InvalidInput
from arena.league.formats import Divisions, Gauntlet, RoundRobin
from tests.league.formats.playing import SIZES, Season, field_of, meetings_of, upset


def fixtures_of(format, field):
    """Checks what holds for any opening."""
    opening = list(format.opening(field))
    assert len(opening) == format.count_opening(field) == format.owed(field)
    assert [round for round, _ in opening] == sorted(round for round, _ in opening)
    assert len({(round, bot) for round, bots in opening for bot in bots}) == (
        len(opening) * field.per_match
    )
    assert Counter(bot for _, bots in opening for bot in bots) == format.opening_matches(field)
    return [bots for _, bots in opening]


def seats_of(fixtures, bot):
    return [sum(bots[seat] == bot for bots in fixtures) for seat in range(len(fixtures[0]))]


def test_in_fours_all_play_each_seat_equally_and_meet_within_one_of_evenly():
    for size in SIZES[3:]:
        fixtures = fixtures_of(RoundRobin(), field_of(size, 4))
        seats = Counter(each for bots in fixtures for each in enumerate(bots))
        assert len(seats) == 4 * size
        assert len(set(seats.values())) == 1
        met = meetings_of(fixtures)
        assert len(met) == size * (size - 1) // 2
        assert max(met.values()) - min(met.values()) <= 1


def test_later_cycles_of_four_make_up_for_earlier_ones():
    for size in range(4, 21):
        met = meetings_of(fixtures_of(RoundRobin(6), field_of(size, 4))).values()
        assert max(met) - min(met) <= 2


@pytest.mark.parametrize("per_match", [2, 3, 4])
def test_each_challenger_meets_all_the_field_equally_and_no_other_challenger(per_match):
    for size in SIZES:
        for challengers in {1, 2, min(size // 2, 7)} - {*range(size - per_match + 2, 8)} - {0}:
            field = field_of(size, per_match)
            ours, theirs = field.bots[:challengers], field.bots[challengers:]
            fixtures = fixtures_of(Gauntlet(challengers), field)
            met = meetings_of(fixtures)
            assert {met[frozenset((a, b))] for a in ours for b in theirs} == {per_match - 1}
            assert all(len(set(ours) & set(bots)) == 1 for bots in fixtures)
            for bot in field.bots if per_match == 2 else ours:
                seats = seats_of(fixtures, bot)
                assert max(seats) - min(seats) <= 1


def test_challengers_are_placed_apart_from_the_field():
    format, seeds = Gauntlet(cycles=2).led_by(["c", "x"], "abc")
    assert (format, seeds) == (Gauntlet(2, 2), ("c", "x", "a", "b"))
    report = Season(format, 5).play(upset).report()
    assert [each.place for each in report.standings] == [1, 1, 3, 3, 3]
    assert [len(group.lines) for group in report.stages[0].groups] == [2, 3]


@pytest.mark.parametrize("per_match", [2, 3, 4])
def test_each_division_is_a_round_robin_of_its_own(per_match):
    for size in SIZES[per_match:]:
        count, field = max(1, size // 7), field_of(size, per_match)
        met = meetings_of(fixtures_of(Divisions(count), field))
        tiers = {frozenset().union(*(pair for pair in met if bot in pair)) for bot in field.bots}
        assert sorted(int(bot) for tier in tiers for bot in tier) == [*range(1, size + 1)]
        assert len(tiers) == count
        assert {len(tier) for tier in tiers} <= {size // count, size // count + 1}
        assert all(max(map(int, tier)) - min(map(int, tier)) < len(tier) for tier in tiers)


@pytest.mark.parametrize(
    ("leavers", "newcomers", "divisions"),
    [
        ("", "", "124 357 689"),
        ("1", "", "243 576 89"),
        ("4", "", "123 576 89"),
        ("", "ab", "124 357 689ab"),
        ("", "abc", "124 357 689 abc"),
        ("89", "", "124 3576"),
        ("2", "a", "143 576 89a"),
    ],
)
def test_the_next_season_promotes_relegates_and_closes_up(leavers, newcomers, divisions):
    last = Season(Divisions(3), 9).play()
    marks = [each.mark for each in last.report().stages[0].groups[1].lines]
    assert marks == ["promoted", "", "relegated"]
    bots = [*newcomers, *(bot for bot in "987654321" if bot not in leavers)]
    format, seeds = last.format.following(last.report(), bots, 2)
    assert "".join(seeds) == divisions.replace(" ", "")
    assert format.sizes == tuple(map(len, divisions.split()))
    format.check(field_of(len(bots)))


def test_a_withdrawn_bot_is_last_and_takes_the_place_of_the_relegated():
    season = Season(Divisions(2), 6).play()
    season.withdrawn.add("1")
    assert list(season.places()) == list("234561")
    assert [each.mark for each in season.report().stages[0].groups[0].lines] == [
        "",
        "",
        "withdrawn",
    ]
    assert season.format.following(season.report(), "123456", 2)[1] == tuple("234156")


@pytest.mark.parametrize("format", [RoundRobin(10**6), Gauntlet(2, 10**6), Divisions(cycles=10**6)])
@pytest.mark.parametrize("per_match", [2, 3, 4])
def test_a_huge_season_is_lazy(format, per_match):
    field = field_of(100, per_match)
    assert len(list(islice(format.opening(field), 10))) == 10
    assert format.owed(field) > 10**8
    assert not format.follows_results


@pytest.mark.parametrize(
    ("format", "size", "per_match", "cause"),
    [
        (RoundRobin(), 3, 4, "at least 4 bots, not 3"),
        (Gauntlet(3), 4, 3, "at least 2 besides its challengers, not 1"),
        (Divisions(3), 5, 2, "division 3 would have 1"),
        (Divisions(3, promote=2), 9, 2, "division 2 .* needs 4.* promote fewer"),
        (Divisions(sizes=(2, 2)), 5, 2, "add up to 4, but 5"),
    ],
)
def test_a_field_that_does_not_fit_is_refused(format, size, per_match, cause):
    with pytest.raises(InvalidInput, match=cause):
        format.check(field_of(size, per_match))
