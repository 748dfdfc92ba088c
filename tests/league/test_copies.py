from random import Random

import pytest

from arena.league.copies import (
    FAULT,
    WAVERED,
    groups_of,
    positions_agreed,
    same_moves,
    why_incomparable,
)

STEADY = [0, 1, 2, 3] * 50


def test_one_other_move_is_enough_to_tell_steady_bots_apart():
    assert same_moves(STEADY, list(STEADY))
    assert not same_moves(STEADY, [*STEADY[:-1], 0])


def test_a_slow_bot_is_compared_as_far_as_it_got_and_faults_are_no_agreement():
    assert same_moves(STEADY, STEADY[:40])
    assert not same_moves(STEADY, STEADY[:39])
    broken = [0] * 5 + [FAULT] * 195
    assert not same_moves(broken, broken)
    assert positions_agreed([STEADY, [FAULT, WAVERED, *STEADY[2:50]]]) == 48


@pytest.mark.parametrize(
    ("choices", "why"),
    [(STEADY, ""), ([WAVERED, 0] * 100, "it plays at random"), ([], "it chose a move in only 0 ")],
)
def test_random_play_and_too_few_moves_are_not_compared(choices, why):
    assert why_incomparable(choices).startswith(why)
    assert bool(why_incomparable(choices)) == bool(why)


def test_a_bot_that_breaks_some_ties_at_random_is_mostly_known_again():
    chance = Random(1)

    def asked():
        ties = [chance.choice([0, 1, WAVERED, WAVERED]) for _ in range(20)]
        return ties + STEADY[20:]

    assert sum(same_moves(asked(), asked()) for _ in range(200)) > 150
    assert not any(same_moves(asked(), [*STEADY[:-1], 0]) for _ in range(20))


def test_what_is_like_two_groups_joins_them():
    assert groups_of([1, 3, 9, 2], lambda a, b: abs(a - b) == 1) == [[9], [1, 3, 2]]
