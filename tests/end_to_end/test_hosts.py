"""Referees on hosts of their own, which are network namespaces, and a partition between them."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from benchmarks.audit import audit
from tests.end_to_end.brake import BRAKED, applied
from tests.harness import Part, RedisServer
from tests.needs import lacking, need, need_root
from tests.waiting import eventually

DROP_ALL = """table inet cut {
    chain in { type filter hook input priority 0; policy drop; }
    chain out { type filter hook output priority 0; policy drop; }
}"""


class Hosts(ExitStack):
    """A hub at 10.0.N.1, joined to each of two hosts at 10.0.N.2. Nothing else can be reached."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.hub, *self.spokes = [f"arena-{os.getpid()}-{name}" for name in ("hub", "1", "2")]

    def build(self):
        for host in (self.hub, *self.spokes):
            ip("netns", "add", host)
            self.callback(ip, "netns", "delete", host)
            ip("-n", host, "link", "set", "lo", "up")
        for n, spoke in enumerate(self.spokes, 1):
            peer = ("peer", "name", "hub", "netns", spoke)
            ip("-n", self.hub, "link", "add", f"to{n}", "type", "veth", *peer)
            for host, link, end in ((self.hub, f"to{n}", 1), (spoke, "hub", 2)):
                ip("-n", host, "address", "add", f"10.0.{n}.{end}/24", "dev", link)
                ip("-n", host, "link", "set", link, "up")

    def start(self, host, name, *args, **env):
        part = Part(on(host, sys.executable, "-P", "-m", *args), self.folder / f"{name}.log", env)
        self.callback(part.kill)
        return part


def ip(*args):
    subprocess.run(["ip", *args], check=True, capture_output=True)


def on(host, *command):
    return ["ip", "netns", "exec", host, *map(str, command)]


@pytest.fixture
def hosts(tmp_path):
    need_root("to make network namespaces")
    need("ip")
    need("nft")
    with Hosts(tmp_path) as made:
        try:
            made.build()
        except subprocess.CalledProcessError as error:
            lacking(f"cannot make network namespaces here: {error.stderr.decode()}")
        yield made


def test_a_referee_that_is_cut_off_loses_its_matches_to_the_other_and_no_bot_pays(hosts, tmp_path):
    listening = ("--port", "6379", "--protected-mode", "no")
    redis = RedisServer(tmp_path, *listening, prefix=on(hosts.hub))
    hosts.callback(redis.kill)
    env = {"ARENA_REDIS_URL": "redis://127.0.0.1"}

    def arena(*args):
        command = on(hosts.hub, sys.executable, "-P", "-m", "arena", *args, "--json")
        done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    referees = []
    for n, spoke in enumerate(hosts.spokes, 1):
        settings = {"ARENA_REDIS_URL": f"redis://10.0.{n}.1", "ARENA_HOST": f"10.0.{n}.2"}
        settings["ARENA_INSECURE"] = "1"
        hosts.start(spoke, f"worker-{n}", "workers", **settings)
        referees.append(hosts.start(spoke, f"referee-{n}", "referee", **settings))
    env |= {"ARENA_TOKEN": arena("token", "organiser")["token"], "ARENA_URL": "10.0.2.2"}
    eventually(lambda: all(referee.logged("referee started") for referee in referees))
    for name in "ab":
        # Told only of the referee that will be cut off, they must learn of the other from it.
        settings = {"ARENA_TOKEN": arena("bot", "register", name)["token"], "ARENA_URL": "10.0.1.2"}
        settings["BRAKE"] = tmp_path / "brake"
        hosts.start(hosts.hub, name, "arena", "bot", "run", BRAKED, "--tables", "4", **settings)
    arena("league", "create", "short", "--game", "single-pack", "--bank", "0")
    arena("league", "join", "short", "a", "b")
    eventually(lambda: [referee["bots"] for referee in arena("status")["referees"]] == [2, 2])

    with applied(tmp_path / "brake"):
        arena("season", "create", "split", "--league", "short", "--cycles", "4", "--games", "6")
        eventually(lambda: len(redis.client.keys("arena:match:*:steps")) == 4, "saved deals")
        subprocess.run(on(hosts.spokes[0], "nft", "-f", "-"), input=DROP_ALL, text=True, check=True)
    assert arena("season", "show", "split", "--wait")["played"] == 4
    assert [referee["address"] for referee in arena("status")["referees"]] == ["10.0.2.2:50051"]

    subprocess.run(on(hosts.spokes[0], "nft", "flush", "ruleset"), check=True)
    eventually(lambda: [referee["bots"] for referee in arena("status")["referees"]] == [2, 2])
    counted, resumed, wrongs = audit(redis.url)
    assert (counted, resumed) == (4, 2)
    assert not any(wrongs.values()), wrongs
    assert not referees[0].logged("match finished")
