import pytest

from tests.end_to_end.running_arena import RunningArena


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    """An arena that the tests of one module share. Its opening season is over."""
    with RunningArena(tmp_path_factory.mktemp("arena")) as running:
        running.wait_for_opening()
        yield running
