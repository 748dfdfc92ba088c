import pytest

from arena.programs.stopwatch import Stopwatch, ThreadTime, Usage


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


class Turns:
    """Turns of one thread, each of which runs and waits for so long."""

    def __init__(self):
        self.now, self.times, self.looks = 0.0, ThreadTime(0, 0), 0
        self.stopwatch = Stopwatch(self._usage, lambda: self.now)

    def _usage(self):
        self.looks += 1
        return Usage(0, {"a": self.times})

    def take(self, ran, waited=0.0):
        self.stopwatch.start()
        self.now += ran + waited
        self.times = ThreadTime(self.times.ran + ran, self.times.waited + waited)
        return self.stopwatch.read()


def test_quick_turns_are_charged_in_full_and_seldom_looked_into():
    turns = Turns()
    assert [turns.take(0.0001, 0.0002) for _ in range(100)] == pytest.approx([0.0003] * 100)
    assert turns.looks == 5


@pytest.mark.parametrize("quick_turns", range(0, 40, 3))
def test_the_waits_of_quick_turns_buy_at_most_a_moment_of_a_later_one(quick_turns):
    turns = Turns()
    assert all(turns.take(0, 0.0009) >= 0 for _ in range(quick_turns))
    assert 0.025 <= turns.take(0.03) <= 0.030001
