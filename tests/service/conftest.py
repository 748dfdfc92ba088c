import pytest

from tests.service.stage import Stage


@pytest.fixture
def stage(store, clock):
    return Stage(store, clock)
