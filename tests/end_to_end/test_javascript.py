"""The bot in examples/javascript, which knows the protocol and nothing of the SDK."""

import json
import os
import re
import shutil
import subprocess
from itertools import count
from pathlib import Path

import pytest

from arena.rules import GAMES
from arena.service.access import new_token
from arena.service.setup import prepare
from tests.certificates import Authority
from tests.end_to_end.relay import Relay
from tests.end_to_end.running_arena import ARENA
from tests.harness import Part, Service
from tests.needs import need
from tests.waiting import eventually

pytestmark = pytest.mark.long

ROOT = Path(__file__).parents[2]
BOT = "exec:node bot.js"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """A copy of the example, made as its README says, with its packages."""
    need("node")
    folder = tmp_path_factory.mktemp("javascript") / "bot"
    source = ROOT / "examples" / "javascript"
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("node_modules"))
    shutil.copytree(ROOT / "proto", folder / "proto")
    flags = ("--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund")
    subprocess.run([need("npm"), "install", *flags], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def service(example, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service"), referees=2, fits=False, deals=3) as running:
        running.start_bot("rival", "random", "--tables", "4")
        yield running


@pytest.fixture
def start(example, service, tmp_path):
    """Starts the bot. By default it is told of the first referee alone, and by another name."""
    bots, alias = [], service.referees[0].address.replace("127.0.0.1", "localhost")

    def start(token, address=alias, **more):
        env = {"ARENA_URL": address, "ARENA_TOKEN": token, **more}
        bots.append(Part(["node", example / "bot.js"], tmp_path / f"{len(bots)}.log", env))
        return bots[-1]

    yield start
    for bot in bots:
        bot.kill()


def greetings(bot):
    return re.findall(r"Connected to (\S+)", bot.log_file.read_text())


def wait_for_both_referees(bot):
    eventually(lambda: len(set(greetings(bot))) == 2, "a stream to each referee")


def standing(service, season, bot):
    return next(row for row in service.finished(season).standings if row.bot == bot)


def test_it_plays_a_season_with_no_fault_and_leaves_in_order(service, start):
    bot = start(service.client.register("node").token)
    wait_for_both_referees(bot)
    service.client.create_season("first", bots=["node", "rival"], games=1, cycles=2)
    row = standing(service, "first", "node")
    assert (row.won + row.drawn + row.lost, row.faults) == (2, 0)
    for match in service.client.matches("first"):
        assert all(json.loads(service.client.record(match.id))["dealing"]["nonces"])
    bot.process.terminate()
    assert bot.process.wait(60) == 0


def test_it_takes_up_its_game_again_when_its_connection_is_cut(start, tmp_path):
    with Service(tmp_path, fits=False) as service:
        host, port = service.referees[0].address.split(":")
        with Relay((host, int(port))) as relay:
            writes = count(1)
            relay.loses_reply_to = lambda _: next(writes) in (20, 50, 80)
            bot = start(service.client.register("node").token, relay.address)
            service.start_bot("rival")
            service.client.create_season("rough", bots=["node", "rival"], games=1)
            row = standing(service, "rough", "node")
        (match,) = service.client.matches("rough")
        games = service.client.match(match.id).games
    assert [game.forfeit for game in games] == [""]
    assert row.faults == 0
    assert len(greetings(bot)) >= 3


def test_it_connects_over_tls_only_to_a_referee_that_it_trusts(start, tmp_path):
    ca, stranger = Authority(tmp_path / "ca"), Authority(tmp_path / "stranger")
    cert, key = ca.issue("arena.test")
    env = {"ARENA_TLS_CERT": cert, "ARENA_TLS_KEY": key}
    with Service(tmp_path, workers=0, env=env) as service:
        tokens = {name: new_token() for name in ("by the CA", "by itself", "by a stranger")}
        prepare(service.redis.url, organiser_token=service.token, bots=tokens)
        url = f"grpcs://{service.referees[0].address}"
        *trusting, wary = (
            start(token, url, ARENA_TLS_CA=file, ARENA_TLS_NAME="arena.test")
            for token, file in zip(tokens.values(), (ca.file, cert, stranger.file), strict=True)
        )
        eventually(lambda: all(map(greetings, trusting)), "two bots to connect")
        eventually(lambda: "certificate" in wary.log_file.read_text(), "the cause")
        assert not greetings(wary)


def test_it_notices_a_referee_that_falls_silent_and_comes_back_to_it(service, start):
    bot, referee = start(service.client.register("watchful").token), service.referees[1]
    wait_for_both_referees(bot)
    referee.freeze()
    try:
        eventually(lambda: f"No connection to {referee.address}" in bot.log_file.read_text())
    finally:
        referee.thaw()
    eventually(lambda: greetings(bot).count(referee.address) > 1, "a new stream")


def test_it_stops_for_a_wrong_token(start):
    bot = start("wrong")
    assert bot.process.wait(60) == 1
    assert bot.log_file.read_text().startswith("Refused by localhost")


def test_it_gives_way_to_a_newer_process(service, start):
    token = service.client.register("twin").token
    older = start(token)
    wait_for_both_referees(older)
    newer = start(token)
    assert older.process.wait(60) == 1
    wait_for_both_referees(newer)
    assert newer.process.poll() is None


def local(example, *args):
    """Run a command that has no arena to find."""
    env = dict(os.environ)
    env["ARENA_DATA"] = str(example / "no-arena")
    done = subprocess.run(
        [*ARENA, *args, "--json"], cwd=example, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_check_finds_no_fault_in_any_game(example):
    checked = local(example, "check", BOT)
    assert checked["faults"] == 0
    assert [trial["game"] for trial in checked["games"]] == list(GAMES)


def test_it_beats_random_in_local_play(example):
    played = local(example, "play", BOT, "random", "--games", "6", "--seed", "1", "--jobs", "1")
    assert [(row["bot"], row["faults"]) for row in played["standings"]] == [
        ("bot.js", 0),
        ("random", 0),
    ]


def test_compare_finds_it_better_than_random(example):
    compared = local(example, "compare", BOT, "random", "--seed", "1", "--elo1", "200")
    assert compared["verdict"] == "better"
    assert not any(compared["faults"].values())
