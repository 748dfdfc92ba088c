import json
import os
import re
import signal
import socket
import stat
import subprocess
import textwrap
from contextlib import contextmanager, suppress

import psutil
import pytest

from arena.stack.redis_server import own_redis
from benchmarks.fetching import fetch
from tests.end_to_end.running_arena import RunningArena, shorten_the_opening
from tests.waiting import eventually, is_alive

pytestmark = pytest.mark.long

FREE_PORTS = ("--port", 0, "--http-port", 0)
# If the tests run under nohup, `arena up` inherits its deafness.
HANGUP = signal.SIGTERM if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else signal.SIGHUP


def refusal(arena, *flags, env=None):
    done = arena.run("up", *FREE_PORTS, *flags, check=False, env=env)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


def assert_whole_and_faultless(season):
    assert (season["state"], season["played"]) == ("finished", season["fixtures"])
    games = sum(row["won"] + row["drawn"] + row["lost"] for row in season["standings"]) // 2
    assert games == season["fixtures"] * season["games"]
    assert [row["faults"] for row in season["standings"]] == [0, 0, 0]
    return games


@contextmanager
def closed_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def test_after_the_opening_the_ladder_is_printed_and_on_the_web(arena):
    assert "Ladder of league main" in arena.output
    assert arena.endpoints["http"] in arena.output
    assert "greedy" in fetch(arena.endpoints["http"])
    for url in arena.endpoints["metrics"]:
        assert "arena_" in fetch(url)


def test_everything_listens_on_loopback_and_the_folder_is_private(arena):
    # Processes and files come and go while the runner tries out its sandbox.
    connections = []
    for process in arena.processes():
        with suppress(psutil.NoSuchProcess):
            connections += process.net_connections("tcp")
    listening = [each.laddr.ip for each in connections if each.status == psutil.CONN_LISTEN]
    assert {ip.removeprefix("::ffff:") for ip in listening} == {"127.0.0.1"}
    for path in (arena.data, *arena.data.rglob("*")):
        with suppress(FileNotFoundError):
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_the_invitation_works_as_printed(arena):
    _, bot, register, season = (
        textwrap.dedent(block)
        for block in re.split(r"(?m)^\S.*:\n", arena.output.partition("Ctrl-C stops")[0])
    )
    (arena.folder / "my_bot.py").write_text(bot)
    script = f"""
        set -e
        {register.rstrip()} > printed
        eval "$(tail -n 1 printed | sed 's/ arena bot/ exec arena bot/; s/^/set -a; /')" >&2 &
        trap "kill -9 $!" EXIT
        {season}
    """
    env = {name: value for name, value in arena.env.items() if name != "ARENA_DATA"}
    done = subprocess.run(
        ["/bin/sh", "-c", script], cwd=arena.folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Finished: 6 of 6" in done.stdout


def test_a_data_folder_in_use_is_refused_and_its_arena_goes_on(arena):
    assert f"in use by another `arena up` (process {arena.process.pid})" in refusal(arena)
    assert arena.json("ladder")


def test_a_port_in_use_is_refused(arena, tmp_path):
    port = arena.endpoints["grpc"].rpartition(":")[2]
    assert f"port {port} is in use" in refusal(arena, "--data", tmp_path, "--port", port)


def test_every_kind_of_part_comes_back_in_its_place(arena):
    before = arena.endpoints
    for kind in ("redis", "referee", "worker", "runner", "dashboard", "bots"):
        os.kill(before["pids"][kind][0], signal.SIGKILL)

    def all_replaced():
        now = arena.endpoints["pids"]
        return all(
            len(now[kind]) == len(old) and now[kind] != old
            for kind, old in before["pids"].items()
            if kind != "up"
        )

    eventually(all_replaced)
    eventually(lambda: arena.run("ladder", check=False).returncode == 0)
    assert arena.endpoints | {"pids": None} == before | {"pids": None}
    bots = ("--bots", "random,greedy,counter")
    season = arena.json("season", "create", "after", *bots, "--games", 1, "--wait")
    assert_whole_and_faultless(season)


def test_the_opening_is_played_only_once(arena):
    """The last test of the shared arena, since it stops that."""
    season = arena.json("season", "show", "opening")
    arena.stop()
    again = arena.run("up", "--once", "--json", *FREE_PORTS)
    assert json.loads(again.stdout)["standings"] == season["standings"]
    assert "playing the opening season" not in again.stderr


def test_the_opening_of_a_hundred_games_outlasts_every_kind_of_stop(tmp_path):
    arena = RunningArena(tmp_path / "it's a club")
    arena.folder.mkdir()
    for module in ("referee", "workers"):
        (arena.folder / f"{module}.py").write_text("raise SystemExit('the wrong module ran')")

    for number, status in ((signal.SIGINT, 0), (HANGUP, 0), (signal.SIGKILL, -9)):
        with arena:
            eventually(lambda: "opening season" in arena.output or "Ladder" in arena.output)
            if number == signal.SIGINT:
                eventually(
                    lambda: arena.json("status")["matches_playing"] or "Ladder" in arena.output
                )
            processes = arena.processes()
            arena.process.send_signal(number)
            assert arena.process.wait(60) == status, arena.output
        if number == signal.SIGKILL:
            eventually(lambda left=processes: not any(map(is_alive, left)))
        assert not any(map(is_alive, processes))
        assert not (arena.data / "endpoints.json").exists()

    season = arena.json("up", "--once", *FREE_PORTS)
    assert assert_whole_and_faultless(season) >= 100


def test_two_referees_share_an_outside_redis(tmp_path):
    command, url = own_redis(tmp_path / "outside")
    with subprocess.Popen([*command, "--appendonly", "no"], stdout=subprocess.DEVNULL) as redis:
        try:
            shorten_the_opening(url)
            with RunningArena(tmp_path, "--referees", "2", env={"ARENA_REDIS_URL": url}) as arena:
                eventually(lambda: len(arena.json("status")["referees"]) == 2)
                endpoints, status = arena.endpoints, arena.json("status")
            assert redis.poll() is None
        finally:
            redis.kill()
    assert {each["address"] for each in status["referees"]} == set(endpoints["referees"])
    assert len(set(endpoints["referees"])) == len(endpoints["pids"]["referee"]) == 2
    assert endpoints["pids"]["redis"] == []
    assert re.search("Warning: .*append", arena.output)


def test_an_outside_redis_that_does_not_answer_is_named_without_its_password(tmp_path):
    with closed_port() as port:
        env = {"ARENA_REDIS_URL": f"redis://:hunter2@127.0.0.1:{port}"}
        done = RunningArena(tmp_path, env=env).run("up", *FREE_PORTS, check=False)
    assert done.returncode == 1
    assert "Redis" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


def test_a_part_that_can_never_start_stops_everything_with_its_reason(tmp_path):
    arena = RunningArena(tmp_path).with_a_short_opening()
    line = refusal(arena, env={"ARENA_SANDBOX_PROCESSES": "many"})
    assert "runner cannot start" in line
    assert "ARENA_SANDBOX_PROCESSES must be a whole number" in line


def test_no_install_ends_with_advice_on_a_machine_without_redis(tmp_path):
    bare = {"PATH": str(tmp_path), "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    assert "ARENA_REDIS_URL" in refusal(RunningArena(tmp_path), "--no-install", env=bare)
