import pytest

from tests.harness import Service
from tests.referee.raw_bot import Club
from tests.referee.still_tables import StillTables


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("referee"), fits=False) as running:
        yield running


@pytest.fixture
def club(service):
    with Club(service) as own:
        yield own


@pytest.fixture
async def still():
    live = StillTables()
    yield live
    await live.close()
