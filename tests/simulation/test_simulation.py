import asyncio
import os
import re
import subprocess
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import pytest

from arena.store import Store
from arena.store.upload_folder import UploadFolder
from tests.harness import RedisServer
from tests.simulation.world import Broken, simulate
from tests.store.keys import lost_keys

pytestmark = pytest.mark.long


@pytest.fixture
def same_luck():
    """Not here: a run draws on its own seed alone, as it does when it is replayed."""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("simulation"), "--appendonly", "no")
    yield server
    server.kill()


@pytest.fixture(scope="module")
def client(server):
    return server.client


@pytest.fixture(scope="module")
def trace_of(client):
    return cache(lambda seed: simulate(seed, client))


@pytest.mark.parametrize("seed", [2, 3], ids=["with rulings", "with uploads and a ladder"])
def test_every_promise_is_kept_whatever_fails(trace_of, seed):
    assert trace_of(seed)


def test_runners_referee_some_of_its_matches(trace_of):
    assert any("a runner referees" in line for line in trace_of(3))


@pytest.mark.parametrize("seed", [3, 6])
def test_no_key_that_a_storm_leaves_is_lost_in_a_backup(server, tmp_path, seed):
    async def lost():
        async with Store.at(server.url) as store:
            return await lost_keys(store, server.client, UploadFolder(tmp_path), tmp_path / "a.zip")

    simulate(seed, server.client)
    assert asyncio.run(lost()) == []


def test_a_seed_gives_the_same_trace_in_another_process_on_another_redis(trace_of):
    digest = sha256("\n".join(trace_of(3)).encode()).hexdigest()[:12]
    replay = subprocess.run(
        [sys.executable, "-m", "tests.simulation", "--seeds", "3"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "random"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert digest in replay.stdout


class Planted(NamedTuple):
    edit: tuple[str, str, str]
    complaint: str
    only: tuple[str, ...] = ()
    """The faults under which it shows on most seeds, so that the search needs no lucky one."""
    seeds: range = range(1, 120, 6)
    """These have uploads and no ladder."""


REMOTE, LADDER = range(4, 240, 12), range(0, 240, 12)
PLANTED = {
    "a save needs no fence": Planted(
        ("save", "if not holds(match, fence) then return 0 end", ""),
        "a stale fence",
        ("hold_back_a_save",),
        REMOTE,
    ),
    "a save is not idempotent": Planted(
        ("save", "if saved ~= tonumber(index) then", "if false then"),
        "save changed something when it was repeated",
        ("lose_replies",),
    ),
    "an attempt is not counted": Planted(
        ("open", "attempts or 0,", "0,"), "was dealt twice", ("kill",)
    ),
    "a finished match keeps its tables": Planted(
        ("finish", "redis.call('SREM', key('bot', bot, 'tables'), match)", ""),
        "tables do not equal leases",
    ),
    "a resumed match forgets its deals": Planted(
        ("begin", "if kept == '0' then", "if true then"), "a saved deal of .* was lost", ("drain",)
    ),
    "an outage counts against a match": Planted(
        ("reap", "up > LEASE_SECONDS + GRACE_SECONDS", "true"),
        "an outage, a drain or a killed runner counted",
        ("kill_everything", "rebuild", "rebuild"),
        REMOTE,
    ),
    "a finished match keeps its slot": Planted(
        ("finish", "redis.call('SREM', key('runner', runner, 'slots'), match)", ""),
        "slots do not equal leases and trials",
    ),
    "a dead runner keeps the matches that it referees": Planted(
        (
            "runners",
            "do let_go(lease[2][2]) end",
            "do if lease[2][4] ~= '' then let_go(lease[2][2]) end end",
        ),
        "the runners' leases are not the matches'",
        ("kill_a_runner",),
    ),
    "a resumed match plays the newest uploads": Planted(
        ("place", "uploads[bot] or hash", "hash"),
        "has new uploads",
        ("submit", "submit", "kill_a_runner"),
    ),
    "an absence is never over": Planted(
        (
            "absent",
            "redis.call('HSETNX', key('absent'), bot, exact(time))",
            "redis.call('HSET', key('absent'), bot, 0)",
        ),
        "lost .* did not turn up",
        ("drop_a_stream", "drop_a_stream", "drop_a_stream", "cut_off_from_bots"),
        REMOTE,
    ),
    "a ladder match that has begun is dropped": Planted(
        ("release", "and redis.call('HEXISTS', key('match', match), 'attempts') == 0", ""),
        "was dropped after it had begun",
        ("drain",),
        LADDER,
    ),
}


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found_and_can_be_replayed(client, fault):
    edit, complaint, only, seeds = PLANTED[fault]
    for seed in seeds:
        try:
            simulate(seed, client, [edit], only)
        except Broken as broken:
            # One fault can break several promises, and any of them may be the first.
            if re.search(complaint, told := str(broken)):
                break
    else:
        pytest.fail(f"no seed complained that {complaint}")
    assert f"replay it with: python -m tests.simulation --seeds {seed} " in told
