"""Knockouts, alone and after groups."""

from collections import Counter
from random import Random

import pytest

from arena.errors import InvalidInput
from arena.league.formats import Groups, Knockout, Swiss
from tests.league.formats.playing import (
    SIZES,
    Season,
    by_chance,
    by_seed,
    field_of,
    level,
    meetings_of,
    upset,
)


def bracket_of(season):
    return season.report().stages[-1].bracket


def test_the_top_seeds_have_the_byes_and_meet_as_late_as_can_be():
    for size in SIZES:
        season = Season(Knockout(), size).play()
        bracket = bracket_of(season)
        byes = sorted(int(tie.winner) for tie in bracket[0].ties if tie.decided_by == "bye")
        assert byes == [*range(1, 2 ** len(bracket) - size + 1)]
        for round in bracket:
            assert sorted(int(tie.winner) for tie in round.ties) == [*range(1, len(round.ties) + 1)]
        assert len(season.meetings) == size - 1
        by_round = Counter(each.round for each in season.meetings)
        assert [by_round[n + 1] for n in range(1, len(bracket))] == (
            Knockout().later_rounds(season.field)
        )
        assert season.places() == {
            str(seed): 2 ** (seed - 1).bit_length() // 2 + 1 for seed in range(1, size + 1)
        }
        seats = Counter(each for meeting in season.meetings for each in enumerate(meeting.bots))
        assert all(abs(seats[0, bot] - seats[1, bot]) <= 2 for bot in season.field.bots)


@pytest.mark.parametrize("judge", [level, lambda _: None])
def test_a_tie_that_stays_level_or_void_goes_to_the_higher_seed(judge):
    season = Season(Knockout(2), 2).play(judge)
    assert season.round(1) == [("1", "2"), ("2", "1"), ("1", "2")]
    (final,) = bracket_of(season)[0].ties
    assert (final.winner, final.decided_by, len(final.matches)) == ("1", "seed", 3)


def test_an_extra_match_decides_a_level_tie():
    season = Season(Knockout(), 2)
    season.step(level)
    (final,) = bracket_of(season.play(upset))[0].ties
    assert (final.winner, final.decided_by) == ("2", "extra_match")
    assert [side.points for side in final.sides] == [0.5, 1.5]


def test_a_tie_is_drawn_as_soon_as_its_two_bots_are_known():
    season = Season(Knockout(), 8)
    for at in (0, 1):
        season.settle(at, by_seed(season.meetings[at].bots))
    assert [(round, set(bots)) for round, bots in season.draw()] == [(2, {"1", "4"})]
    assert not season.draw()


def test_a_tie_stands_once_its_winner_has_been_drawn_again():
    season = Season(Knockout(), 4)
    season.step()
    season.settle(0, upset(season.meetings[0].bots))
    tie = bracket_of(season.play())[0].ties[0]
    assert (tie.winner, tie.decided_by, len(season.meetings)) == ("1", "earlier_result", 3)


def test_the_next_opponent_of_a_withdrawn_bot_goes_on_without_playing():
    season = Season(Knockout(), 3)
    season.withdrawn.add("1")
    assert bracket_of(season.play())[-1].ties[0].decided_by == "withdrawal"
    assert (season.places(), len(season.meetings)) == ({"2": 1, "3": 2, "1": 3}, 1)


def test_groups_are_even_and_their_best_meet_other_groups_in_the_play_off():
    for size in SIZES:
        season = Season(Groups(), size).play(by_chance(Random(size)))
        groups = season.report().stages[0].groups
        members = [[each.standing.bot for each in group.lines] for group in groups]
        assert len(members) == max(1, size // 4)
        assert max(map(len, members)) - min(map(len, members)) <= 1
        opening = season.meetings[: Groups().count_opening(season.field)]
        assert meetings_of(each.bots for each in opening) == meetings_of(members)
        assert set(season.qualified) == {bot for bots in members for bot in bots[:2]}
        for tie in bracket_of(season)[0].ties if len(groups) > 1 else ():
            pair = {side.bot for side in tie.sides}
            assert not any(pair <= set(bots) for bots in members)
        places = season.places()
        assert places[bracket_of(season)[-1].ties[0].winner] == 1
        assert {bot for bot in places if places[bot] <= len(season.qualified)} == {
            *season.qualified
        }


def test_the_seeds_are_dealt_to_and_fro_and_the_play_off_outlives_a_void():
    season = Season(Groups(2, advance=1), 6)
    season.step()
    tables = season.report().stages[0].groups
    assert [[each.standing.bot for each in group.lines] for group in tables] == [[*"145"], [*"236"]]
    for at, meeting in enumerate(season.meetings[:-1]):
        if "1" in meeting.bots:
            season.settle(at, None)
    assert season.play().qualified == ("1", "2")


@pytest.mark.parametrize("format", [Swiss(), Knockout(1), Groups(extra_matches=1)])
def test_whatever_is_voided_or_withdrawn_and_in_any_order_a_season_ends(format):
    for seed in range(80):
        random = Random(seed)
        season, judge = Season(format, random.randint(2, 11)), by_chance(random)
        while not season.complete:
            waiting = [at for at, each in enumerate(season.meetings) if not each.settled]
            at = random.choice(waiting if random.random() < 0.8 else range(len(season.meetings)))
            season.settle(at, judge(season.meetings[at].bots))
            if random.random() < 0.1:
                season.withdrawn.add(random.choice(season.field.bots))
            assert all(season.withdrawn.isdisjoint(bots) for _, bots in season.draw())
        assert all(each.settled for each in season.meetings)
        assert len(season.meetings) <= format.most(season.field)
        assert sorted(season.places()) == sorted(season.field.bots)
        opponents = {(m.round, bot, frozenset(m.bots)) for m in season.meetings for bot in m.bots}
        assert len(opponents) == len({(round, bot) for round, bot, _ in opponents})


@pytest.mark.parametrize(
    ("format", "cause"), [(Groups(4), "at least 8 bots, not 7"), (Groups(1, 1), "needs 2 bots")]
)
def test_groups_that_cannot_be_filled_are_refused(format, cause):
    with pytest.raises(InvalidInput, match=cause):
        format.check(field_of(7))
