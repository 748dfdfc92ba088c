import asyncio
import os
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from tests.workers.runner.bench import Bench
from workers.runner.sandbox import Runtime, SandboxLimits, probe


@pytest.fixture(scope="session")
def runtime():
    with tempfile.TemporaryDirectory() as cache:
        Path(cache).chmod(0o755)
        runtime = Runtime(Path(cache))
        if reason := asyncio.run(probe(runtime, SandboxLimits())):
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
        yield runtime


@pytest.fixture
async def bench(runtime, tmp_path):
    async with AsyncExitStack() as stack:
        yield Bench(runtime, tmp_path, stack)
