"""A season keeps the rules of ranking that it was created with.

Release 0.1.0 wrote the files in `ranked_by_0.1.0`: a backup of three seasons, and their archives.
`x`, `y` and `z` never connected, and `a` was withdrawn from the Swiss after a bye in round 2.
"""

import gzip
from pathlib import Path

import pytest

from arena.files.season_audit import audit
from arena.service.backup import restore
from arena.service.exporting import exports
from arena.service.tasks import Task
from arena.store.upload_folder import UploadFolder

KEPT = Path(__file__).with_name("ranked_by_0.1.0")
PUBLISHED = {
    "swiss": [("c", 1, 2), ("b", 2, 1), ("a", 3, 0)],
    "knockout": [("a", 1, 2), ("x", 2, 0), ("y", 3, 0), ("b", 3, 0)],
    "groups": [("c", 1, 4), ("b", 2, 3), ("a", 3, 1), ("x", 3, 0), ("y", 5, 0), ("z", 6, 0)],
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_an_old_archive_verifies_with_the_places_that_it_published(name):
    heading, _, report, _ = audit(KEPT / f"{name}.jsonl.gz")
    lines = [(heading.names[line.bot], line.place, line.points) for line in report.standings]
    assert lines == PUBLISHED[name]


async def test_an_old_season_has_its_places_and_gives_the_same_archive(
    stage, store, redis_server, tmp_path
):
    redis_server.client.flushall()
    await restore(store, UploadFolder(tmp_path), KEPT / "backup.zip")
    await stage.work(Task.SCHEDULE)
    await stage.work()
    for name, published in PUBLISHED.items():
        lines = (await stage.show(name))["standings"]
        assert [(line["bot"], line["place"], line["points"]) for line in lines] == published
        archive = b"".join([line async for line in exports.archive(store, name)])
        assert archive == gzip.decompress((KEPT / f"{name}.jsonl.gz").read_bytes())
