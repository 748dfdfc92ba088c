import shutil

import pytest
from filelock import FileLock

from tests.end_to_end.running_arena import RunningArena


@pytest.fixture(scope="session")
def opened_folder(tmp_path_factory, worker_id):
    """A data folder whose opening season is over. It is played once, for all of xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "opened"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            first = RunningArena(tmp_path_factory.mktemp("first"))
            first.run("up", "--once", "--port", "0", "--http-port", "0")
            first.data.rename(folder)
    return folder


@pytest.fixture(scope="module")
def arena(opened_folder, tmp_path_factory):
    """An arena that the tests of one module share. Its opening season is over."""
    running = RunningArena(tmp_path_factory.mktemp("arena"))
    shutil.copytree(opened_folder, running.data)
    with running:
        running.wait_for_opening()
        yield running
