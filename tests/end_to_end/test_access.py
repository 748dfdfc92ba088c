"""`arena up` with TLS, and the tokens in its data folder from one start to the next."""

import re
import sys
from pathlib import Path

import pytest

from tests.certificates import Authority
from tests.end_to_end.running_arena import RunningArena
from tests.harness import Part
from tests.waiting import PATIENCE, eventually

pytestmark = pytest.mark.long

STEADY = Path(__file__).with_name("bots") / "steady.py"


def test_everyone_plays_over_tls_though_the_certificate_names_only_the_public_host(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("arena.wire.tls._PROBE_SECONDS", PATIENCE)
    ca = Authority(tmp_path / "ca")
    cert, key = ca.issue("arena.test")
    flags = ("--tls-cert", cert, "--tls-key", key, "--referees", "2")
    with RunningArena(tmp_path, *flags).with_a_short_opening() as arena:
        address = arena.endpoints["grpc"]
        assert address.startswith("127.0.0.1:")
        plain = arena.run("ladder", check=False, env={"ARENA_URL": address})
        assert plain.stderr == f"arena: the arena at {address} speaks TLS: use grpcs://{address}\n"

        away = {"ARENA_DATA": "", "ARENA_CONFIG": str(tmp_path / "config")}
        away |= {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
        login = ("login", f"grpcs://{address}", "--ca", ca.file)
        token = arena.json("owner", "add", "Ada")["token"]
        arena.run(*login, "--token", token, env=away | {"ARENA_TLS_NAME": "arena.test"})
        Path(ca.file).unlink()
        token = arena.json("bot", "register", "remote", env=away)["token"]
        arena.start_bot("remote", "greedy", token=token, **away)
        # It was told of one referee, and must reach the other from the greeting.
        eventually(lambda: (tmp_path / "remote.log").read_text().count("connected to") == 2)

        bots = ["remote", "random"]
        eventually(lambda: not re.search("starting|no runner", arena.json("runtime")["problem"]))
        if not arena.json("runtime")["problem"]:
            arena.run("bot", "submit", STEADY, "--name", "uploaded", env=away)
            assert any(path.is_file() for path in (arena.data / "uploads").rglob("*"))
            bots = ["remote", "uploaded"]
        season = arena.json(
            "season", "create", "s", "--bots", ",".join(bots), "--games", 1, "--wait"
        )
        assert [row["faults"] for row in season["standings"]] == [0, 0]
        assert sum(row["won"] + row["drawn"] + row["lost"] for row in season["standings"]) == 2
    assert [path.name for path in arena.data.glob("running.*")] == ["running.crt"]


def test_nothing_listens_beyond_loopback_in_the_clear_unasked(tmp_path):
    done = RunningArena(tmp_path).run("up", "--host", "0.0.0.0", "--port", "0", check=False)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "--insecure" in done.stderr
    assert not (tmp_path / "data").exists()

    env = {"ARENA_HOST": "0.0.0.0", "ARENA_REDIS_URL": f"unix://{tmp_path}/none"}
    referee = Part([sys.executable, "-P", "-m", "referee"], tmp_path / "referee.log", env)
    try:
        assert referee.process.wait(60) == 1
    finally:
        referee.kill()
    assert "ARENA_INSECURE=1" in referee.log_file.read_text()


def test_a_token_that_was_replaced_or_revoked_stays_dead_at_the_next_start(tmp_path):
    arena = RunningArena(tmp_path).with_a_short_opening(("random", "greedy", "counter"))
    file, samples = arena.data / "organiser.token", arena.data / "bots" / "greedy.token"

    def is_good(token):
        return not arena.run("whoami", check=False, env={"ARENA_TOKEN": token}).returncode

    def online():
        return [bot["name"] for bot in arena.json("bot", "list") if bot["online"]]

    with arena:
        arena.wait_for_opening()
        first, greedys = file.read_text(), samples.read_text()
        arena.run("token", "rotate")
        assert (rotated := file.read_text()) != first
        arena.run("token", "revoke", "--bot", "greedy")
        arena.run("bot", "retire", "counter")
        eventually(lambda: arena.output.count("going on without it") == 2, "two bots to be left")
        assert arena.json("whoami")["role"] == "organiser"

    file.unlink()
    with arena:
        assert [is_good(token) for token in (first, rotated, greedys)] == [False] * 3
        eventually(lambda: online() == ["greedy", "random"], "all but the retired bots")
        revoked = file.read_text()
        arena.run("token", "revoke", "--organiser")

    with arena:
        assert "organiser.token has been revoked" in arena.output
        assert (is_good(revoked), is_good(file.read_text())) == (False, True)
