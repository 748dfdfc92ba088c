"""What each process must not load, since that is what its start costs."""

import json
import os
import subprocess
import sys

import pytest

NUMBERS = {"numpy", "scipy", "openpyxl"}
SERVICE = {"redis", "celery", "starlette", "jinja2", "structlog", "fsspec", "arena.store"}
TELL = """
import atexit, gc, json, runpy, sys
print(gc.get_threshold()[0])
atexit.register(lambda: print(json.dumps([list(sys.modules), gc.get_threshold()[0]])))
runpy.run_module(sys.argv.pop(1), run_name=sys.argv.pop(1))
"""


def after(*arguments, **variables):
    """The modules that a process has loaded by its end, and whether it collects as usual."""
    done = subprocess.run(
        [sys.executable, "-c", TELL, *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in done.stderr
    loaded, threshold = json.loads(done.stdout.splitlines()[-1])
    return set(loaded), threshold == int(done.stdout.split(None, 1)[0])


def test_help_loads_no_command():
    loaded, _ = after("arena", "__main__", "--help")
    ours = {name.removeprefix("arena.") for name in loaded if name.startswith("arena.")}
    assert ours == {"process", "errors", "cli", "cli.main", "cli.tree", "cli.help"}
    assert not loaded & {"rich", "pydantic", "grpc", "asyncio"}


def test_a_bot_loads_little_but_the_sdk_and_its_garbage_is_collected(tmp_path):
    loaded, collects = after(
        *("arena", "__main__", "bot", "run", "random"), ARENA_DATA=str(tmp_path), ARENA_TOKEN=""
    )
    assert {"arena.sdk.connection", "sample_bots.random_bot"} <= loaded
    assert not loaded & {*NUMBERS, *SERVICE, "rich", "arena.client", "arena.local"}
    assert "arena.cli.bots.registry" not in loaded
    assert collects


def test_a_call_to_the_service_loads_no_other_command(tmp_path):
    loaded, _ = after("arena", "__main__", "ladder", ARENA_DATA=str(tmp_path))
    assert "arena.client" in loaded
    assert not loaded & {*NUMBERS, *SERVICE, "arena.local", "arena.sdk", "arena.cli.seasons"}


@pytest.mark.long
@pytest.mark.parametrize(
    ("part", "unwanted"),
    [
        ("referee", {"starlette", "jinja2"}),
        ("workers", {"starlette", "jinja2", "grpc"}),
        ("workers.runner", {"starlette", "jinja2"}),
        ("arena.dashboard", {"celery", "grpc"}),
    ],
)
def test_a_part_of_the_service_loads_only_what_it_needs(part, unwanted):
    loaded, collects = after(part, "imported")
    assert "arena.store" in loaded
    assert not loaded & {*NUMBERS, *unwanted, "typer", "pydantic"}
    assert collects


@pytest.mark.long
@pytest.mark.parametrize("part", ["referee", "workers.runner"])
def test_grpc_keeps_out_of_the_programs_that_a_part_starts(part, monkeypatch):
    monkeypatch.delenv("GRPC_ENABLE_FORK_SUPPORT")
    ask = f"import {part}.__main__, grpc; print(grpc._cython.cygrpc.is_fork_support_enabled())"
    assert subprocess.check_output([sys.executable, "-c", ask], text=True) == "False\n"
