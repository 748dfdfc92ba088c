"""Uploads through the loss of a referee or of Redis, once their last bytes are in."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.client import Client
from arena.errors import Unavailable
from arena.wire.endpoint import Endpoint
from tests.end_to_end.relay import Relay
from tests.files.uploads.samples import BOT, folder
from tests.harness import Service
from tests.referee.pretend_runner import PretendRunner
from tests.waiting import eventually

pytestmark = pytest.mark.long

HOLD = """
import os, sys, time
while "arena.files.uploads" in sys.orig_argv and os.path.exists({!r}):
    time.sleep(0.02)
"""
"""As `sitecustomize`, it keeps an upload from being unpacked for as long as a file is there."""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    root = tmp_path_factory.mktemp("service")
    site = folder(root / "site", {"sitecustomize.py": HOLD.format(str(root / "hold")).encode()})
    with Service(root, workers=0, env={"PYTHONPATH": site}) as running:
        add_runner(running)
        yield running


def add_runner(service):
    """One that need not beat, and so outlasts Redis."""
    with PretendRunner(service.redis.url):
        fields = service.redis.client.hgetall("arena:runner:pretend")
    service.redis.client.hset("arena:runner:pretend", mapping=fields)
    service.redis.client.zadd("arena:runners", {"pretend": time.time() + 3600})


@pytest.fixture
def hold(service):
    (file := service.folder / "hold").touch()
    yield file
    file.unlink(missing_ok=True)


@pytest.fixture
def submit(service, tmp_path):
    def start(name, endpoint=None, **options):
        def run():
            with Client(endpoint or service.endpoint()) as client:
                return client.submit(bot, name, **{"patience": 60} | options)

        return threads.submit(run)

    bot = folder(tmp_path / "bot", {"bot.py": BOT})
    with ThreadPoolExecutor(8) as threads:
        yield start


def kept(service):
    return list(service.folder.glob("uploads/arrival-*"))


def check_whole(service, submission, before):
    with Client(service.endpoint(submission.token)) as own:
        [version] = own.versions()
    assert version.hash == submission.version.hash
    assert version.received == version.submitted < before


@pytest.mark.parametrize("blow", ["stop", "kill", "redis"])
def test_no_upload_is_lost_and_each_client_gets_its_answer(service, submit, hold, blow):
    patient = [submit(f"{blow} {number}") for number in range(3)]
    hasty = submit(f"{blow} hasty", patience=0)
    eventually(lambda: len(kept(service)) == 4, "the uploads to be kept")
    before, part = time.time(), service.redis if blow == "redis" else service.referees[0]
    if blow == "stop":
        part.process.terminate()
        assert part.process.wait() == 0
    else:
        part.kill()
    hold.unlink()
    with pytest.raises(Unavailable, match="shows whether it arrived"):
        hasty.result()
    part.start()
    for each in patient:
        check_whole(service, each.result(), before)
    eventually(lambda: not kept(service), "the last upload to be finished")
    assert [each.received < before for each in service.client.versions(f"{blow} hasty")] == [True]


def test_a_client_whose_connection_is_cut_gets_its_answer(service, submit, hold):
    host, _, port = service.referees[0].address.partition(":")
    with Relay((host, int(port))) as relay:
        pending = submit("cut", Endpoint((relay.address,), service.token))
        eventually(lambda: kept(service), "the upload to be kept")
        before = time.time()
        relay.cut()
        hold.unlink()
        check_whole(service, pending.result(), before)


def test_a_client_that_tries_again_waits_for_a_runner_too(service, submit):
    def restart_once(received, _):
        if not told:
            service.referees[0].kill()
            service.redis.client.zrem("arena:runners", "pretend")
            service.referees[0].start()

    told = []
    pending = submit("early", progress=restart_once, waiting=told.append)
    eventually(lambda: any("no runner is up" in str(each) for each in told), "a refusal")
    add_runner(service)
    check_whole(service, pending.result(), time.time())


def test_an_upload_whose_last_byte_comes_while_redis_is_away_keeps_that_time(service, submit):
    def kill_redis(received, _):
        if not received:
            service.redis.kill()

    pending = submit("meanwhile", progress=kill_redis, patience=0)
    eventually(lambda: service.referees[0].logged("an upload waits for Redis"), "the last byte")
    before = time.time()
    service.redis.start()
    check_whole(service, pending.result(), before)
