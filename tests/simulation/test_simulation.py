import os
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from tests.harness import RedisServer
from tests.simulation.world import Broken, simulate


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("simulation"), "--appendonly", "no")
    yield server.client
    server.kill()


@pytest.mark.parametrize("seed", range(4))
def test_every_promise_is_kept_whatever_fails(client, seed):
    simulate(seed, client)


def test_a_seed_gives_the_same_trace_in_another_process_on_another_redis(client):
    digest = sha256("\n".join(simulate(5, client)).encode()).hexdigest()[:12]
    replay = subprocess.run(
        [sys.executable, "-m", "tests.simulation", "--seeds", "5"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "random"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert digest in replay.stdout


PLANTED = {
    "a save needs no fence": (
        ("save", "if not holds(match, fence) then return 0 end", ""),
        "a stale fence",
    ),
    "a save is not idempotent": (
        ("save", "if saved ~= tonumber(index) then", "if false then"),
        "save changed something when it was repeated",
    ),
    "an attempt is not counted": (
        ("open", "attempts or 0,", "0,"),
        "was dealt twice",
    ),
    "a finished match keeps its tables": (
        ("finish", "redis.call('SREM', key('bot', bot, 'tables'), match)", ""),
        "tables do not equal leases",
    ),
    "a resumed match forgets its deals": (
        ("begin", "if kept == '0' then", "if true then"),
        "a saved deal of .* was lost",
    ),
    "an outage counts against a match": (
        ("reap", "up > lease_seconds + GRACE_SECONDS", "true"),
        "an outage, a drain or a killed runner counted",
    ),
    "a finished match keeps its slot": (
        ("finish", "redis.call('SREM', key('runner', runner, 'slots'), match)", ""),
        "slots do not equal leases and trials",
    ),
    "a resumed match plays the newest uploads": (
        ("place", "uploads[bot] or frozen_upload", "frozen_upload"),
        "has new uploads",
    ),
    "an absence is never over": (
        (
            "absent",
            "redis.call('HSETNX', key('absent'), bot, exact(time))",
            "redis.call('HSET', key('absent'), bot, 0)",
        ),
        "lost .* did not turn up",
    ),
}
FIRST_SEEDS = {
    "a save needs no fence": 7,
    "a save is not idempotent": 1,
    "an outage counts against a match": 20,
    "a finished match keeps its slot": 1,
    "a resumed match plays the newest uploads": 1,
    "an absence is never over": 8,
}
"""Where a search starts that would be long from 0."""


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found_and_can_be_replayed(client, fault):
    edit, complaint = PLANTED[fault]

    def search():
        first = FIRST_SEEDS.get(fault, 0)
        for seed in range(first, first + 40):
            simulate(seed, client, [edit])

    with pytest.raises(Broken, match=complaint) as failure:
        search()
    assert "replay it with: python -m tests.simulation --seeds " in str(failure.value)
