"""The authors' commands on a pretended Windows, which has less than macOS: see pretend_windows."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.end_to_end.running_arena import ARENA
from tests.harness import Part
from tests.waiting import eventually

pytestmark = pytest.mark.long

BOT = str(Path("Шулер", "шулер_bot.py"))
TELLS_ITS_PROCESS = """
import multiprocessing, os, pathlib, time
from sample_bots import Greedy

class Tells(Greedy):
    def start(self):
        pathlib.Path(f"{os.getpid()}.pid").write_text(multiprocessing.get_start_method())
        if len(list(pathlib.Path().glob("*.pid"))) < 2:
            time.sleep(0.5)
"""


class Windows:
    def __init__(self, folder):
        self.folder, site = folder, folder / "site"
        site.mkdir()
        shutil.copy(Path(__file__).with_name("pretend_windows.py"), site / "sitecustomize.py")
        # A pipe there has the old code page, with no suits, rules or other scripts in it.
        self.env = {"PYTHONPATH": str(site), "PYTHONIOENCODING": "cp1252"}

    def run(self, *command):
        env = os.environ | self.env | {"ARENA_DATA": str(self.folder / "data")}
        return subprocess.run(
            command, cwd=self.folder, env=env, input="", capture_output=True, encoding="cp1252"
        )

    def arena(self, *args):
        done = self.run(*ARENA, *args)
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    """With a new bot, and the record of a match of its."""
    windows = Windows(tmp_path_factory.mktemp("windows"))
    windows.arena("new", "Шулер")
    windows.arena("play", BOT, "random", "--games", "2", "--seed", "1", "--record", "match.json")
    return windows


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import fcntl", "ModuleNotFoundError"),
        ("import redis", "ModuleNotFoundError"),
        ("import multiprocessing as m; m.get_context('fork').Process().start()", "'fork'"),
        ("__name__ = 'arena.x'; from signal import SIGKILL", "SIGKILL"),
    ],
)
def test_the_pretence_holds(windows, code, error):
    assert error in windows.run(sys.executable, "-c", code).stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"check {BOT} --game two-handed", "made no fault"),
        (f"compare {BOT} random --seed 1 --elo1 200 --jobs 2", "is better than random"),
        ("replay match.json", "Game 2"),
        (f"review match.json --bot {BOT}", "Points lost a deal"),
        ("verify match.json", "It replays"),
        ("export match.json", '"legal"'),
        ("rules show two-handed", "talon"),
        ("--help", "compare"),
    ],
)
def test_an_authors_command_needs_nothing_of_unix_or_of_the_service(windows, command, expected):
    assert expected in windows.arena(*command.split())


def test_play_spawns_a_process_for_each_job(windows):
    (windows.folder / "tells.py").write_text(TELLS_ITS_PROCESS)
    played = json.loads(windows.arena("play", "tells.py", "random", "--jobs", "2", "--json"))
    assert (played["games"], [row["faults"] for row in played["standings"]]) == (100, [0, 0])
    assert [file.read_text() for file in windows.folder.glob("*.pid")] == ["spawn", "spawn"]


def test_a_bot_plays_online_and_leaves_on_ctrl_c(windows, service):
    env = windows.env | service.env(service.client.register("ada").token)
    bot = Part([*ARENA, "bot", "run", windows.folder / BOT], windows.folder / "bot.log", env)
    try:
        service.start_bot("rival")
        service.client.create_season("first", bots=["ada", "rival"], games=2)
        eventually(lambda: bot.process.poll() is not None or service.client.season("first").played)
        bot.process.send_signal(signal.SIGINT)
        assert bot.process.wait(60) == 0, bot.log_file.read_text("cp1252")
    finally:
        bot.kill()
    rows = service.finished("first").standings
    assert [(row.won + row.drawn + row.lost, row.faults) for row in rows] == [(2, 0), (2, 0)]


def test_arena_up_advises_wsl(windows):
    done = windows.run(*ARENA, "up", "--port", "0", "--http-port", "0", "--no-install")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "WSL" in done.stderr
    assert not (windows.folder / "data").exists()


def test_the_sdk_loads_no_numpy_and_nothing_of_the_service():
    code = "import sys, arena.sdk, arena.sdk.connection; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "grpc" in loaded
    heavy = "numpy celery kombu redis starlette uvicorn jinja2 arena.store arena.dashboard"
    assert not loaded & set(heavy.split())
