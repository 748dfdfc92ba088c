from pathlib import Path

import pytest

from arena.service.backup import check_backup, restore
from arena.store.upload_folder import UploadFolder
from tests.released import reports

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def reported(release, clock):
    """What the release said of the things that it made. The clock is set to that moment."""
    report = reports.read_json(release / "reported.json.gz")
    clock.seconds = report["at"]
    return report


@pytest.fixture
async def restored(release, reported, store, redis_server, tmp_path):
    """Fills `store` from the release's backup. Returns the folder of its uploads."""
    redis_server.client.flushall()
    check_backup(release / "backup.zip")
    await restore(store, uploads := UploadFolder(tmp_path / "uploads"), release / "backup.zip")
    return uploads
