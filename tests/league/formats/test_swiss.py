from collections import Counter
from functools import cache
from itertools import combinations
from random import Random

import pytest

from arena.errors import InvalidInput
from arena.league.formats import Groups, Knockout, Swiss
from arena.league.formats.matching import pair_off
from arena.league.formats.placing import seat_balance
from tests.league.formats.playing import SIZES, Season, by_chance, by_seed, field_of, meetings_of


def most_pairs(bots, allowed):
    """By trying everything."""

    @cache
    def best(left):
        if not left:
            return 0
        one, rest = min(left), left - {min(left)}
        paired = (1 + best(rest - {other}) for other in rest if frozenset((one, other)) in allowed)
        return max([best(rest), *paired])

    return best(frozenset(bots))


def test_as_many_are_paired_off_as_can_be():
    random = Random(1)
    for _ in range(400):
        size = random.randint(2, 12)
        edges = {frozenset(pair) for pair in combinations(range(size), 2) if random.random() < 0.3}
        near = [[b for b in range(size) if frozenset((a, b)) in edges] for a in range(size)]
        mate = pair_off(size, near.__getitem__)
        assert all(mate[b] == a and frozenset((a, b)) in edges for a, b in mate.items())
        assert len(mate) == 2 * most_pairs(range(size), edges)


def test_all_play_every_round_with_no_rematch_no_second_bye_and_fair_seats():
    for size in SIZES:
        season = Season(Swiss(), size).play(by_chance(Random(size)))
        rounds = (size - 1).bit_length()
        for number in range(1, rounds + 1):
            assert len({bot for bots in season.round(number) for bot in bots}) == size // 2 * 2
        assert len(season.meetings) == Swiss().owed(season.field) == rounds * (size // 2)
        assert set(meetings_of(each.bots for each in season.meetings).values()) == {1}
        assert len({bye.bot for bye in season.report().stages[0].byes}) == rounds * (size % 2)
        assert max(map(abs, seat_balance(season.meetings).values())) <= 2


def test_a_long_swiss_has_only_the_rematches_that_it_must():
    forced = 0
    for seed in range(60):
        size = 6 + 2 * (seed % 3)
        season = Season(Swiss(size - 1), size).play(by_chance(Random(seed)))
        fresh = set(meetings_of([season.field.bots]))
        for number in range(1, size):
            pairs = set(meetings_of(season.round(number)))
            assert len(pairs & fresh) == most_pairs(season.field.bots, fresh)
            forced += len(pairs - fresh)
            fresh -= pairs
    assert forced


def test_top_half_meets_bottom_half_and_then_winners_meet_winners():
    season = Season(Swiss(), 8).play()
    assert [["".join(sorted(bots)) for bots in season.round(n)] for n in (1, 2)] == [
        ["15", "26", "37", "48"],
        ["13", "24", "57", "68"],
    ]
    assert (season.places()["1"], season.places()["8"]) == (1, 8)


def test_the_bye_goes_to_the_lowest_and_is_worth_a_won_match():
    season = Season(Swiss(1), 5).play()
    (stage,) = season.report().stages
    assert [(bye.round, bye.bot) for bye in stage.byes] == [(1, "5")]
    points = {each.standing.bot: each.standing.points for each in stage.groups[0].lines}
    assert points == {"1": 1, "2": 1, "5": 1, "3": 0, "4": 0}


def test_level_points_are_split_by_the_points_of_the_opponents():
    season = Season(Swiss(), 16).play(by_chance(Random(3)))
    lines = season.report().stages[0].groups[0].lines
    points, met = {each.standing.bot: each.standing.points for each in lines}, Counter()
    for a, b in (each.bots for each in season.meetings):
        met.update({a: points[b], b: points[a]})
    ranks = [(points[bot], met[bot]) for bot in points]
    assert ranks == sorted(ranks, reverse=True)
    assert [each.tie_break for each in lines] == [met[bot] for bot in points]


def test_a_round_waits_for_the_whole_of_the_last_and_leaves_out_the_withdrawn():
    season = Season(Swiss(), 6)
    season.settle(0, by_seed(season.meetings[0].bots))
    assert not season.draw()
    season.withdrawn.add("1")
    season.play()
    assert not any("1" in each.bots for each in season.meetings if each.round > 1)
    assert season.places()["1"] == 6
    assert [bye.round for bye in season.report().stages[0].byes] == [2, 3]


def test_more_rounds_than_opponents_are_refused():
    with pytest.raises(InvalidInput, match="all met after 3 rounds"):
        Swiss(4).check(field_of(4))


@pytest.mark.parametrize("format", [Swiss(), Knockout(), Groups()])
@pytest.mark.parametrize("per_match", [3, 4])
def test_head_to_head_formats_refuse_larger_matches(format, per_match):
    with pytest.raises(InvalidInput, match=f"these matches have {per_match}: choose a round robin"):
        format.check(field_of(12, per_match))
