"""Whatever is killed, frozen or cut off, a season ends with each fixture counted once."""

import random
import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import pytest

from arena.errors import Unavailable
from arena.rules import GAMES
from arena.stack.lifecycle import once_available
from benchmarks.audit import audit
from benchmarks.fetching import fetch
from tests.end_to_end.brake import BRAKED, applied
from tests.harness import Service
from tests.waiting import PATIENCE, eventually

pytestmark = pytest.mark.long

CELERY_QUEUE = "arena:celery:nudges"
MOVE_SECONDS = 3
FREEZE_SECONDS = MOVE_SECONDS + 1
TWO_DEALS = replace(GAMES["single-pack"], name="short", max_deals=2)
numbers = count(1)


@contextmanager
def arena_with_two_bots(folder, **options):
    with Service(folder, env={"BRAKE": folder / "brake"}, fits=False, **options) as service:
        # With no bank, any time that is wrongly charged shows as a fault.
        service.client.create_league("short", TWO_DEALS, move_time=MOVE_SECONDS, bank=0)
        service.bots = [service.start_bot(name, BRAKED, "--tables", "2") for name in "ab"]
        service.client.join_league("short", ["a", "b"])
        yield service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with arena_with_two_bots(tmp_path_factory.mktemp("survival")) as running:
        yield running


@contextmanager
def in_mid_season(service):
    """The block runs while matches are being played. Afterwards the season must end soundly."""
    name = f"season {next(numbers)}"
    with applied(service.folder / "brake"):
        service.client.create_season(name, league="short", games=2, cycles=3)
        eventually(lambda: matches_with_a_saved_deal(service), "a saved deal")
        yield
    season = once_available(lambda: service.finished(name), PATIENCE)
    assert [row.won + row.drawn + row.lost for row in season.standings] == [6, 6]
    assert not any(audit(service.redis.url).wrongs.values()), audit(service.redis.url)


def matches_with_a_saved_deal(service):
    return len(service.redis.client.keys("arena:match:*:steps"))


def parts(service, which):
    chosen = {"referee": service.referees, "worker": service.workers, "redis": [service.redis]}
    return chosen.get(which) or [part for each in chosen.values() for part in each]


def metric(referee, name):
    text = fetch(referee.metrics_url)
    return next(float(line.split()[1]) for line in text.splitlines() if line.startswith(name))


@pytest.mark.parametrize("which", ["referee", "worker", "redis", "everything"])
def test_a_season_survives_a_kill(service, which):
    with in_mid_season(service):
        for part in parts(service, which):
            part.kill()
        for part in parts(service, which):
            part.start()


@pytest.mark.parametrize("which", ["referee", "worker", "redis", "everything"])
def test_a_season_survives_a_freeze(service, which):
    with in_mid_season(service):
        for part in parts(service, which):
            part.freeze()
        time.sleep(FREEZE_SECONDS)
        for part in parts(service, which):
            part.thaw()


@pytest.mark.parametrize(
    ("block", "unblock", "reason"),
    [
        ("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0", "full"),
        # It follows a port that the test holds, and on which nothing listens.
        ("REPLICAOF 127.0.0.1 {}", "REPLICAOF NO ONE", "read-only"),
    ],
    ids=["full", "read-only"],
)
def test_play_pauses_while_redis_cannot_write_and_says_so(service, block, unblock, reason):
    [referee] = service.referees
    with in_mid_season(service), socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        service.redis.client.execute_command(*block.format(deaf.getsockname()[1]).split())
        try:
            eventually(lambda: metric(referee, "arena_referee_paused") == 1, "the pause")
            assert reason in referee.logged("play is paused")[-1]["reason"]
            assert any(reason in warning for warning in service.client.status().store.warnings)
            with pytest.raises(Unavailable, match=reason):
                service.client.register("too late")
            time.sleep(2)  # For the worker, too, to run into it.
        finally:
            service.redis.client.execute_command(*unblock.split())
    assert metric(referee, "arena_referee_paused") == 0
    assert service.workers[0].process.poll() is None
    assert "too late" not in [bot.name for bot in service.client.bots()]


def test_a_season_survives_lost_and_doubled_celery_messages(service):
    redis, meddled, done = service.redis.client, [], threading.Event()

    def meddle():
        while not done.is_set():
            if taken := redis.brpop(CELERY_QUEUE, timeout=0.1):
                meddled.append(taken)
                if len(meddled) % 2:
                    redis.lpush(CELERY_QUEUE, taken[1], taken[1])
                    time.sleep(0.05)

    meddler = threading.Thread(target=meddle)
    meddler.start()
    try:
        # The worker gets to some first, so it may take a few seasons to lose two and double two.
        while len(meddled) < 4:
            with in_mid_season(service):
                pass
    finally:
        done.set()
        meddler.join()


def test_a_season_survives_lost_replies_from_redis(tmp_path):
    rng, lost = random.Random(1), []

    def loses_reply_to(request):
        if b"EVALSHA" in request and rng.random() < 0.15:
            lost.append(request)
            return True
        return False

    with arena_with_two_bots(tmp_path, relayed=True) as service:
        while len(lost) < 15:
            # A command that loses two replies running is rightly told that its fate is unknown.
            service.relay.loses_reply_to = lambda request: False
            with in_mid_season(service):
                service.relay.loses_reply_to = loses_reply_to


def test_the_other_referee_takes_over_and_a_frozen_one_that_wakes_cannot_write(tmp_path):
    with arena_with_two_bots(tmp_path, referees=2, workers=2) as service:
        eventually(lambda: [each.bots for each in service.client.status().referees] == [2, 2])
        frozen = service.referees[1]
        with in_mid_season(service):
            eventually(lambda: matches_with_a_saved_deal(service) == 2, "a deal at each table")
            eventually(lambda: metric(frozen, "arena_moves_total"), "play at the second referee")
            frozen.freeze()
        logged, finished = service.redis.client.xlen("arena:log"), frozen.logged("match finished")
        assert audit(service.redis.url).resumed

        frozen.thaw()
        eventually(lambda: len(service.client.status().referees) == 2, "its return")
        eventually(lambda: metric(frozen, "arena_referee_tables") == 0, "its tables to close")
        assert frozen.logged("match handed on")
        assert frozen.logged("match finished") == finished
        assert service.redis.client.xlen("arena:log") == logged
