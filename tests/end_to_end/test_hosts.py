"""Referees on hosts of their own, which are network namespaces, and a partition between them."""

import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace

import pytest

from arena.rules import GAMES
from arena.service import leagues
from arena.service.access import new_token
from arena.service.setup import prepare
from arena.v1.leagues_pb2 import LeagueSettings
from benchmarks.audit import audit
from tests.end_to_end.brake import BRAKED, applied
from tests.harness import NO_LADDER, Part, RedisServer
from tests.needs import lacking, need, need_root
from tests.referee.stand_in_runner import on_store
from tests.service.stage import create_season
from tests.waiting import eventually

pytestmark = pytest.mark.long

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
    redis = hosts.redis = RedisServer(tmp_path, *listening, prefix=on(hosts.hub))
    hosts.callback(redis.kill)
    tokens = {name: new_token() for name in "ab"}
    prepare(redis.url, organiser_token=new_token(), bots=tokens)

    def live():
        found = on_store(hosts, lambda store: store.referees.live())
        return sorted(found, key=lambda referee: referee.address)

    def both_have_both_bots():
        return [len(referee.presence.bots) for referee in live()] == [2, 2]

    referees = []
    for n, spoke in enumerate(hosts.spokes, 1):
        settings = {"ARENA_REDIS_URL": f"redis://10.0.{n}.1", "ARENA_HOST": f"10.0.{n}.2"}
        settings |= {"ARENA_INSECURE": "1", **NO_LADDER}
        hosts.start(spoke, f"worker-{n}", "workers", **settings)
        referees.append(hosts.start(spoke, f"referee-{n}", "referee", **settings))
    for name, token in tokens.items():
        # Told only of one referee, they must learn of the other from it.
        settings = {"ARENA_TOKEN": token, "ARENA_URL": "10.0.1.2", "BRAKE": tmp_path / "brake"}
        hosts.start(hosts.hub, name, "arena", "bot", "run", BRAKED, "--tables", "4", **settings)
    eventually(both_have_both_bots)

    with applied(tmp_path / "brake"):
        on_store(hosts, start_season)
        eventually(lambda: len(redis.client.keys("arena:match:*:steps")) == 4, "saved deals")
        before = live()
        cut = max((0, 1), key=lambda n: before[n].tables)
        subprocess.run(
            on(hosts.spokes[cut], "nft", "-f", "-"), input=DROP_ALL, text=True, check=True
        )
    eventually(lambda: on_store(hosts, lambda store: store.results.count()) == 4, "the results")
    assert [referee.address for referee in live()] == [f"10.0.{2 - cut}.2:50051"]

    subprocess.run(on(hosts.spokes[cut], "nft", "flush", "ruleset"), check=True)
    eventually(both_have_both_bots)
    counted, resumed, wrongs = audit(redis.url)
    assert counted == 4
    assert resumed >= before[cut].tables > 0
    assert not any(wrongs.values()), wrongs
    assert not referees[cut].logged("match finished")


async def start_season(store):
    """A move's time is less than that in which a partition is noticed, and there is no bank."""
    rules = replace(GAMES["single-pack"], name="short", max_deals=3)
    league = await leagues.create(store, "short", rules, LeagueSettings(move_ms=3000, bank_ms=0))
    ids = [(await store.bots.named(name)).id for name in "ab"]
    await store.leagues.enter(await leagues.find(store, league.name), ids)
    await create_season(store, "split", league.name, games=2, cycles=4)
