import os
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from tests.needs import need_root
from tests.sandbox.bench import Bench, working_runtime
from tests.sandbox.rig import Rig

PLAIN_USER = 65533


@pytest.fixture(scope="session")
def runtime():
    built = working_runtime()
    for folder in (built.cache, *built.cache.parents[:2]):
        folder.chmod(0o755)  # Some tests run as another user.
    return built


@pytest.fixture
async def bench(runtime, tmp_path):
    async with AsyncExitStack() as stack:
        yield Bench(runtime, tmp_path, stack)


@pytest.fixture(params=["root", "plain"])
def user(request, runtime):
    """Runs the test as root, and as a plain user: the two start sandboxes in different ways."""
    if request.param == "root":
        need_root("to start a sandbox as root does")
    if os.geteuid() != 0 or request.param == "root":
        yield
        return
    # Root is kept as the saved id, which no program that we start inherits.
    os.setresgid(PLAIN_USER, PLAIN_USER, 0)
    os.setresuid(PLAIN_USER, PLAIN_USER, 0)
    yield
    os.setresuid(0, 0, 0)
    os.setresgid(0, 0, 0)


async def _rig(runtime):
    with tempfile.TemporaryDirectory() as folder:
        async with Rig(runtime, Path(folder)) as rig:
            yield rig


@pytest.fixture
async def rig(runtime, user):
    async for each in _rig(runtime):
        yield each


@pytest.fixture
async def own_rig(runtime):
    """For what does not depend on the user."""
    async for each in _rig(runtime):
        yield each
