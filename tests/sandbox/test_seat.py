import asyncio
import json
import math
import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from arena.errors import Unavailable
from arena.v1 import play_pb2
from tests.sandbox.bench import TABLE, by_hand, moving
from tests.sandbox.rig import bots_among, processes
from tests.waiting import until


@pytest.fixture
def no_stalls(monkeypatch):
    """On a busy machine this process stalls, and the bot would be given back time that it used."""
    monkeypatch.setattr("arena.match.clock._STALL_SECONDS", math.inf)


async def test_a_sandbox_hears_an_ordinary_match_that_is_numbered_for_it_alone(bench):
    game = await bench.game(
        by_hand("""
        from google.protobuf.json_format import MessageToJson
        line = Line()
        while turn := line.turn(lambda frame: print(MessageToJson(frame, indent=None))):
            line.answer(turn)
        """)
    )
    await game.turn()
    game.seat.tell_fault(play_pb2.Fault(table=TABLE, game=1, turn=1002, count=2, reason="no"))
    await game.turn()
    await game.finish()
    assert not list(bench.sockets.glob("*/outer"))

    heard = {}
    for frame in map(json.loads, game.seat.output.splitlines()):
        for kind, told in frame.items():
            heard.setdefault(kind, []).extend(told if isinstance(told, list) else [told])
    assert list(heard) == ["greeting", "offers", "turns", "faults", "gameEnds", "matchEnds"]
    assert "otherReferees" not in heard.pop("greeting")[0]
    assert {each["table"] for told in heard.values() for each in told} == {"1"}
    assert [turn["id"] for turn in heard["turns"]] == ["1", "2"]
    assert (heard["faults"][0]["turn"], heard["faults"][0]["count"]) == ("1", 1)


async def test_a_new_stream_is_told_the_game_from_its_start(bench):
    game = await bench.game(
        by_hand("""
        old = Line()
        old.answer(first := old.turn())
        second = old.turn()
        again = (new := Line()).turn()
        assert again.id == second.id and again.from_start and not second.from_start
        assert again.events == first.events + ", " + second.events
        assert old.frames.code() == grpc.StatusCode.ABORTED
        new.answer(again)
        """)
    )
    await game.turn()
    assert (await game.turn()).move, game.seat.output


async def test_start_up_is_off_the_clock_and_thinking_is_on_it(bench, no_stalls):
    game = await bench.game("time.sleep(1)\n" + moving("burn(0.2)"))
    began = time.monotonic()
    assert 0.19 < (await game.turn()).time_taken < time.monotonic() - began - 1


@pytest.mark.long
@pytest.mark.parametrize(
    ("code", "task"),
    [
        ("", "answer `isready` with `ready`"),
        ("import grpc", "connect to ARENA_URL and send a hello"),
    ],
)
async def test_a_bot_that_does_not_start_in_time_answers_every_turn_with_that(bench, code, task):
    game = await bench.game(f"{code}\ntime.sleep(60)", start_seconds=1)
    for _ in range(2):
        answer = await game.turn()
        assert answer.error == f"the bot did not {task} within 1 s"
        assert answer.time_taken == 0


async def test_a_bot_runs_only_on_its_turn_and_for_a_moment_at_the_end(bench):
    finish = """
        def finish(self, outcome):
            print("finished", outcome.won)
            time.sleep(60)
    """
    game, before = await bench.game(moving("pass", finish)), processes()
    await game.turn()
    [bot] = bots_among(processes() - before)
    await until(lambda: bot.status() == psutil.STATUS_STOPPED)
    await game.finish()
    assert game.seat.output == "finished True\n"
    await until(lambda: processes() <= before)


async def test_a_late_answer_is_no_answer_to_the_next_turn(bench):
    game = await bench.game(
        by_hand("""
        line = Line()
        late, present = line.turn(), line.turn()
        line.send(answers=[Answer(turn=late.id, error="late"), Answer(turn=1004, error="other")])
        line.answer(present)
        """)
    )
    timeout = await game.turn(0.1)
    assert (timeout.move, timeout.error) == ("", "")
    assert timeout.time_taken > 0.1
    assert (await game.turn()).move


async def test_a_bot_cannot_name_its_own_time(bench, no_stalls):
    game = await bench.game(
        by_hand("""
        turn = (line := Line()).turn()
        burn(0.1)
        line.send(answers=[Answer(turn=turn.id, move=turn.legal[0], time_taken=1e-9)])
        """)
    )
    assert (await game.turn()).time_taken > 0.09


async def test_the_reason_for_a_death_is_in_the_answer_and_the_output_is_not(bench):
    game = await bench.game(moving("print('my cards'); os._exit(3)"))
    assert [(await game.turn()).error for _ in range(2)] == ["the bot exited with status 3"] * 2
    assert game.seat.output == "my cards\n"


@pytest.mark.parametrize(
    ("code", "words"),
    [(by_hand(""), "cannot make a socket"), (moving("pass"), "cannot start a sandbox")],
    ids=["grpc", "lines"],
)
async def test_a_sandbox_that_cannot_be_started_is_our_failure(bench, code, words):
    game = await bench.game(code)
    shutil.rmtree(bench.sockets)
    with pytest.raises(Unavailable, match=words):
        await game.turn()


@pytest.mark.long
async def test_the_runners_stall_is_not_charged(bench):
    game = await bench.game(moving("print('asked'); time.sleep(0.3)"))
    turn = asyncio.create_task(game.turn(2))
    await until(lambda: "asked" in game.seat.output)
    time.sleep(2.5)  # noqa: ASYNC251
    answer = await turn
    assert answer.move
    assert answer.time_taken < 2 < game.seat.given_back


async def test_a_wait_for_the_core_is_not_charged(bench, no_stalls):
    game = await bench.game(moving("burn(0.15)"))
    await game.turn()
    # Each in a session of its own, as the sandbox is, since the kernel may share a core by session.
    spin = [sys.executable, "-S", "-c", "import signal\nsignal.alarm(30)\nwhile True: pass"]
    hogs = [subprocess.Popen(spin, start_new_session=True) for _ in range(4)]  # noqa: ASYNC220
    try:
        for hog in hogs:
            os.sched_setaffinity(hog.pid, {bench.core})
        began = time.monotonic()
        answer = await game.turn()
        assert 0.14 < answer.time_taken < 0.6 * (time.monotonic() - began)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


async def test_a_wait_for_the_bots_own_processes_is_charged(bench, no_stalls):
    game = await bench.game(
        moving("""
        running = 10
        for _ in range(running):
            if not os.fork():
                burn(0.04)
                os._exit(0)
        while running:  # It never sleeps, so all of its time is spent running or waiting to.
            running -= bool(os.waitpid(-1, os.WNOHANG)[0])
        """)
    )
    # The kernel rounds down each of four sums: user and system time, its own and its children's.
    assert (await game.turn()).time_taken > 10 * 0.04 - 4 / os.sysconf("SC_CLK_TCK")


async def test_the_children_that_a_bot_forks_are_not_harmed_by_its_connection(bench):
    game = await bench.game(
        "import grpc\n"
        + moving("""
        for _ in range(50):
            if not os.fork():
                os._exit(len(os.listdir("/proc/self/task")))
            assert os.waitstatus_to_exitcode(os.wait()[1]) == 1, "gRPC ran in the child"
        """)
    )
    assert (await game.turn()).move, game.seat.output
