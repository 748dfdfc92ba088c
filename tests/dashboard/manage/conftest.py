import pytest

from tests.service.classroom import Classroom


@pytest.fixture
def staff(site, organiser):
    return site.sign_in(organiser)


@pytest.fixture
async def room(stage, tmp_path):
    return await Classroom(stage, tmp_path / "uploads", "ai").open(Ada="Red", Bo="Red", Cy="")
