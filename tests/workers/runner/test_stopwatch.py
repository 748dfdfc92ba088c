import pytest

from workers.runner.sandbox import ThreadTime, Usage
from workers.runner.stopwatch import Stopwatch


def charged(*looks, ran=0.0, stalled=0.0):
    """For a second, in which the threads are seen to have run and waited so long."""
    now, usages = 0.0, iter(looks)
    stopwatch = Stopwatch(
        lambda: Usage(ran, {id: ThreadTime(*times) for id, times in next(usages).items()}),
        lambda: now,
    )
    for step in [stalled, *[(1 - stalled) / 50] * 50]:
        now += step
        stopwatch.tick()
    return pytest.approx([stopwatch.read() for _ in looks][-1])


def test_sleep_is_charged():
    assert charged({"a": (0.1, 0)}) == 1


def test_a_wait_for_others_is_given_back():
    assert charged({"a": (0.2, 0.7)}) == 0.3


def test_a_wait_that_many_threads_share_is_given_back_once():
    assert charged({"a": (0, 0.3), "b": (0, 0.3), "c": (0, 0.3)}) == 0.7


def test_threads_that_wait_for_each_other_earn_no_time_in_which_to_sleep():
    assert charged({"a": (0.2, 0.4), "b": (0.2, 0.4), "c": (0.2, 0.4)}) == 1


def test_a_wait_for_a_process_that_has_ended_is_charged():
    assert charged({"a": (0.2, 0.8)}, ran=1) == 1


def test_a_thread_that_has_ended_keeps_what_it_was_seen_to_wait():
    assert charged({"a": (0.2, 0.7)}, {}) == 0.3


def test_a_stall_and_a_wait_at_once_do_not_give_back_time_that_was_used():
    assert charged({"a": (0.4, 0.6)}, stalled=0.5) == 0.4
