import pytest

from tests.end_to_end.running_arena import RunningArena


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    """An arena that the tests of one module share. Its opening season is over."""
    running = RunningArena(tmp_path_factory.mktemp("arena"))
    with running.with_a_short_opening(("random", "greedy", "counter")):
        running.wait_for_opening()
        yield running
