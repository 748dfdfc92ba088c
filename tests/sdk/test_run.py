"""`run`, called from an author's own script."""

import asyncio
import os
import signal
import sys

import pytest
from grpc import StatusCode

from arena.v1 import play_pb2
from tests.sdk.scripted import offer, turn
from tests.waiting import PATIENCE, until

BOT = """\
import asyncio, gc, multiprocessing, os, signal, time
from arena.sdk import Bot, run

class First(Bot):
    def move(self, view):
        return view.legal[0]
"""
IN_A_NOTEBOOK = """
async def cell():
    before = gc.get_threshold(), signal.getsignal(signal.SIGINT)
    run(First, tables=2)
    assert (gc.get_threshold(), signal.getsignal(signal.SIGINT)) == before
    assert not gc.get_freeze_count()

asyncio.run(cell())
"""
FORKING = """
def ponder(begun):
    begun.set()
    time.sleep(10)

class Forking(Bot):
    def move(self, view):
        assert os.environ["GRPC_ENABLE_FORK_SUPPORT"] == "0"
        forks = multiprocessing.get_context("fork")
        child = forks.Process(target=ponder, args=[begun := forks.Event()])
        child.start()
        begun.wait()
        child.terminate()  # As a pool does at the end of its block.
        child.join()
        assert child.exitcode == -signal.SIGTERM, child.exitcode
        return view.legal[0]

run(Forking)
"""


@pytest.fixture
async def script(server):
    started = []

    async def start(source):
        env = os.environ | {"ARENA_URL": server.address, "ARENA_TOKEN": "secret"}
        env.pop("GRPC_ENABLE_FORK_SUPPORT", None)
        command = [sys.executable, "-c", BOT + source]
        started.append(await asyncio.create_subprocess_exec(*command, env=env))
        return started[-1]

    yield start
    for process in started:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def test_it_plays_from_a_running_loop_and_leaves_the_process_as_it_was(server, script):
    process = await script(IN_A_NOTEBOOK)
    peer = await server.next_peer()
    peer.send(offers=[offer()])
    assert (await peer.ask(turn(1))).move == "play AS"
    process.send_signal(signal.SIGINT)
    await until(lambda: peer.leaving)
    peer.send(match_ends=[play_pb2.MatchEnd(table=1, finished=True)])
    peer.end(StatusCode.OK)
    assert await asyncio.wait_for(process.wait(), PATIENCE) == 0


async def test_a_bot_can_end_a_process_that_it_has_forked(server, script):
    await script(FORKING)
    peer = await server.next_peer()
    peer.send(offers=[offer()])
    answer = await peer.ask(turn(1))
    assert (answer.move, answer.error, peer.leaving) == ("play AS", "", False)
