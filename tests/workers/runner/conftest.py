from contextlib import AsyncExitStack

import pytest

from tests.workers.runner.bench import Bench, working_runtime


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
