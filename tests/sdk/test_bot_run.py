"""`arena bot run`, as its own process."""

import asyncio
import os
import signal
import subprocess
import sys

import pytest
from grpc import StatusCode

from arena.v1 import play_pb2
from tests.sdk.scripted import offer, turn
from tests.waiting import PATIENCE, until

BOT = """\
from arena.sdk import Bot

class Noisy(Bot):
    def move(self, view):
        print("♠ thinking")
        while view.seat == 1:
            print("still thinking", flush=True)
        return view.legal[1 // (view.seat - 2)]
"""


@pytest.fixture
def command(server, tmp_path):
    (tmp_path / "noisy.py").write_text(BOT, "utf-8")
    started = []

    def start(*arguments, token="secret"):
        variables = {"ARENA_URL": server.address, "ARENA_TOKEN": token, "PYTHONIOENCODING": "ascii"}
        with (tmp_path / "stderr").open("w") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-m", "arena", "bot", "run", *arguments],
                cwd=tmp_path,
                env=os.environ | variables | {"PYTHONUNBUFFERED": ""},
                stdout=subprocess.DEVNULL,
                stderr=stderr,
            )
        process.said = (tmp_path / "stderr").read_text
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()


async def status(process):
    return await asyncio.to_thread(process.wait, PATIENCE)


async def test_the_author_is_told_what_happens_and_ctrl_c_finishes_the_match(server, command):
    process = command("noisy.py", "--tables", "3", "--version", "v2")
    peer = await server.next_peer()
    assert peer.frames[0].hello == play_pb2.Hello(version="v2", tables=3, columns=True)
    peer.send(offers=[offer(players=["ann", "[red]bob\x1b[2J"])])
    assert (await peer.ask(turn(1))).move == "play 9C"
    assert (await peer.ask(turn(2, seat=2))).error.startswith("ZeroDivisionError")
    peer.send(turns=[turn(3, seat=1)])
    process.send_signal(signal.SIGINT)
    await until(lambda: peer.leaving)
    await peer.ask(turn(4))
    fault = play_pb2.Fault(table=1, game=1, seat=1, reason="too late", time_charged=11.5, count=2)
    peer.send(faults=[fault], match_ends=[play_pb2.MatchEnd(table=1, finished=True, won=2)])
    peer.end(StatusCode.OK)

    assert await status(process) == 0, "a move that prints for ever must not spoil the exit"
    for line in (
        f"connected to {server.address} as ann, version v2",
        'noisy.py", line 8, in move',
        "finishing the open match",
        "match m1, game 1, seat 1: fault 2 of 3, charged 11.500 s: too late",
        "match m1 against [red]bob",
        "won 2, drew 0, lost 0",
    ):
        assert line in process.said()
    assert "\x1b" not in process.said()


async def test_a_second_signal_leaves_at_once(server, command):
    process = command("noisy.py", "--quiet")
    peer = await server.next_peer()
    peer.send(offers=[offer()], turns=[turn(1, seat=1)])
    await until(lambda: peer.readies)
    process.terminate()
    await until(lambda: peer.leaving)
    process.send_signal(signal.SIGINT)
    assert await status(process) == 130
    assert process.said() == "finishing the open match; press Ctrl-C again to leave at once\n"


async def test_a_refusal_is_one_line(server, command):
    process = command("random", "--quiet")
    (await server.next_peer()).end(StatusCode.UNAUTHENTICATED, "that token is unknown")
    assert await status(process) == 1
    assert process.said() == "arena: that token is unknown\n"


async def test_a_bot_with_no_token_is_told_how_to_get_one(command):
    process = command("noisy.py", token="")
    assert await status(process) == 1
    assert "arena bot register" in process.said()


async def test_a_program_gets_the_two_variables_and_its_status_is_passed_on(server, command):
    code = "import os; os.write(2, '{ARENA_URL} {ARENA_TOKEN}'.format(**os.environ).encode())"
    process = command(f'exec:"{sys.executable}" -c "{code}; os._exit(7)"')
    assert await status(process) == 7
    assert process.said() == f"{server.address} secret"


async def test_parameters_in_the_name_reach_the_bot_and_its_version(server, command, tmp_path):
    source = BOT.replace("(Bot):", "(Bot):\n    pick = 0").replace(
        "1 // (view.seat - 2)", "self.pick"
    )
    (tmp_path / "picky.py").write_text(source, "utf-8")
    command("picky.py?pick=1")
    peer = await server.next_peer()
    assert "+" in peer.frames[0].hello.version
    peer.send(offers=[offer()])
    assert (await peer.ask(turn(1))).move == turn(1).legal[1]
