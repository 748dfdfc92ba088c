"""Running `arena` as an author does: in a process of its own, with no service."""

import os
import subprocess
import sys
import time

ARENA = [sys.executable, "-m", "arena"]


def arena(*words, typed="", cwd=None):
    return subprocess.run(
        [*ARENA, *map(str, words)], input=typed, capture_output=True, encoding="utf-8", cwd=cwd
    )


def start(*words, cwd):
    """In a group of its own, as a shell would."""
    return subprocess.Popen(
        [*ARENA, *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        cwd=cwd,
        env={**os.environ, "TMPDIR": str(cwd)},  # A command that is killed cannot tidy up.
        start_new_session=True,
    )


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
