import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from tests.workers.runner.bench import Bench, working_runtime


@pytest.fixture(scope="session")
def runtime():
    with tempfile.TemporaryDirectory() as cache:
        Path(cache).chmod(0o755)  # Some tests run as another user.
        yield working_runtime(Path(cache))


@pytest.fixture
async def bench(runtime, tmp_path):
    async with AsyncExitStack() as stack:
        yield Bench(runtime, tmp_path, stack)
