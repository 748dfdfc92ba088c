"""A referee that is asked to stop exits with 0, however long the system then takes to end it."""

import sys

from tests.harness import Part, free_port
from tests.waiting import PATIENCE, eventually

# C's exit handlers run once Python is gone, so a thread that still calls into it has time to crash.
_LINGERING = """
import ctypes, runpy
libc = ctypes.CDLL(None)
libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(300_000), None)
runpy.run_module("referee", run_name="__main__")
"""


def test_no_thread_crashes_a_referee_as_it_exits(redis_server, tmp_path):
    redis_server.client.flushall()
    env = {"ARENA_REDIS_URL": redis_server.url, "ARENA_DATA": tmp_path}
    env |= {"ARENA_PORT": free_port(), "ARENA_METRICS_PORT": free_port()}
    referee = Part([sys.executable, "-c", _LINGERING], tmp_path / "referee.log", env)
    try:
        eventually(lambda: referee.logged("referee started"), "the referee")
        referee.process.terminate()
        assert referee.process.wait(PATIENCE) == 0
    finally:
        referee.kill()
