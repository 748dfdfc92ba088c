import pytest

from tests.dashboard.site import serving
from tests.service.stage import Stage


@pytest.fixture
def stage(store, clock):
    return Stage(store, clock)


@pytest.fixture(scope="session")
def fresh_site(redis_server):
    with serving(redis_server.url) as fresh:
        yield fresh


@pytest.fixture
def site(fresh_site, store, clock):
    """The dashboard of `store`."""
    return fresh_site(clock)
