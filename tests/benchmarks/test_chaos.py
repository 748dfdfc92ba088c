"""That the chaos benchmark's checks can fail."""

import asyncio
import time

import pytest

from arena.errors import ArenaError
from benchmarks.audit import audit_uploads
from benchmarks.chaos.resumption import time_to_resume
from tests.service.stage import Stage


@pytest.fixture
def stage(store, clock):
    return Stage(store, clock)


@pytest.mark.parametrize("stalled", ["", "1-1", "r2:1"], ids=["nothing", "a match", "a referee"])
async def test_tables_that_play_on_hide_no_stall(stage, store, stalled):
    await stage.upload("ab")
    await stage.season("ab", cycles=50, games=1)
    await stage.connect("")
    await stage.runner(slots=2)
    await stage.work()
    volley = asyncio.create_task(asyncio.sleep(0, time.monotonic()))
    referees = ["r1:1", "r2:1"] if stalled == "r2:1" else ["r1:1"]
    timing = asyncio.create_task(time_to_resume(store, volley, referees, 1.5 if stalled else 60))
    while not (await asyncio.wait([timing], timeout=0.2))[0]:
        for lease in await stage.leases():
            if lease.match != stalled:
                await stage.finish(lease)
        await stage.work()
    if stalled:
        with pytest.raises(ArenaError, match=f"has not resumed.*'{stalled}'"):
            timing.result()
    else:
        assert timing.result() >= 0.4


async def test_the_audit_finds_uploads_that_are_lost_or_that_nobody_sent(stage, redis_server):
    [hash] = (await stage.upload("a")).values()

    async def wrongs(*accepted):
        counts = await asyncio.to_thread(audit_uploads, redis_server.url, accepted)
        return {name for name, count in counts.items() if count}

    assert await wrongs(("a", hash)) == set()
    assert await wrongs(("a", hash), ("a", "0" * 64)) == {"uploads_lost", "newest_not_playing"}
    assert await wrongs() == {"uploads_doubled"}
