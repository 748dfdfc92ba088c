"""Running `arena` as an author does: in a process of its own, with no service."""

import os
import subprocess
import sys

ARENA = [sys.executable, "-m", "arena"]


def arena(*words, typed="", cwd=None, **env):
    return subprocess.run(
        [*ARENA, *map(str, words)],
        input=typed,
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | env,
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
