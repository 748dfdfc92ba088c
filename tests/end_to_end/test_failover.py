"""Real parts, on a Redis that changes under them or lets them do less."""

import socket

import pytest

from arena.stack.redis_server import own_redis
from tests.end_to_end.relay import Relay
from tests.harness import RedisServer, Service
from tests.waiting import eventually

pytestmark = pytest.mark.long


def play_a_season(service, name):
    service.client.create_season(name, bots=["a", "b"], games=2)
    assert service.finished(name).played == 1


def test_all_parts_follow_a_failover_that_leaves_the_old_primary_up(tmp_path):
    with Service(tmp_path, relayed=True, fits=False, deals=1) as service:
        for name in "ab":
            service.start_bot(name)
        play_a_season(service, "before")
        old = service.redis.client
        old.config_set("repl-diskless-sync-delay", 0)
        to_old = service.enter_context(Relay(service.redis.url.removeprefix("unix://")))
        (folder := tmp_path / "new").mkdir()
        new = RedisServer(folder, "--replicaof", *to_old.address.split(":"))
        service.callback(new.kill)
        eventually(lambda: new.client.info()["master_link_status"] == "up", "the replica")

        new.client.replicaof("NO", "ONE")
        service.relay.target = new.url.removeprefix("unix://")
        nobody = service.enter_context(socket.socket())
        nobody.bind(("127.0.0.1", 0))  # It never listens, so the old one learns nothing more.
        old.replicaof(*nobody.getsockname())
        eventually(lambda: new.client.zcard("arena:workers"), "the worker")
        eventually(lambda: service.referees[0].logged("play goes on"), "the referee")

        play_a_season(service, "after")
        # Only Celery sends these two commands.
        eventually(lambda: {"cmdstat_lpush", "cmdstat_brpop"} <= {*new.client.info("commandstats")})
        eventually(lambda: not new.client.llen("arena:celery:nudges"), "the tasks")


def test_a_user_that_may_do_nothing_dangerous_runs_the_arena(tmp_path):
    url = own_redis(tmp_path / "redis")[1]
    user = ("--user", "arena", "on", ">secret", "~*", "&*", "+@all", "-@dangerous")
    env = {"ARENA_REDIS_URL": f"{url}?username=arena&password=secret"}
    with Service(tmp_path, env=env, redis_flags=user, fits=False, deals=1) as service:
        for name in "ab":
            service.start_bot(name)
        play_a_season(service, "spring")
        store = service.client.status().store
        assert store.server.split()[1][0] in "789"
        assert ["grant it `+info`" in warning for warning in store.warnings] == [True]
        assert {entry["object"] for entry in service.redis.client.acl_log()} == {"info"}
