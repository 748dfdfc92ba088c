import asyncio
import sys

import grpc
import pytest

from arena.local import BotStopped, check, compare, play
from arena.match import Conditions
from arena.programs.play_server import PlayServer
from arena.programs.play_session import PlaySession
from arena.v1 import play_pb2, play_pb2_grpc
from arena.wire.channels import CHANNEL_OPTIONS
from sample_bots import Greedy
from tests.local import bots
from tests.local.bots import as_program
from tests.rules.positions import house

# Answers five turns on each stream, drops it at the sixth, and opens another.
FICKLE = """
import os, queue, grpc
from arena.v1 import play_pb2 as m, play_pb2_grpc
from arena.wire.channels import CHANNEL_OPTIONS
channel = grpc.insecure_channel(os.environ["ARENA_URL"], CHANNEL_OPTIONS)
token = [("authorization", "Bearer " + os.environ["ARENA_TOKEN"])]
while True:
    outbox, answered = queue.Queue(), 0
    outbox.put(m.PlayRequest(hello=m.Hello(version="fickle")))
    call = play_pb2_grpc.PlayServiceStub(channel).Play(iter(outbox.get, None), metadata=token)
    for frame in call:
        assert all(turn.from_start for turn in frame.turns) or answered
        answered += len(frame.turns)
        if answered > 5:
            break
        outbox.put(m.PlayRequest(
            readies=[m.Ready(table=offer.table) for offer in frame.offers],
            answers=[m.Answer(turn=turn.id, move=turn.legal[0]) for turn in frame.turns],
        ))
    call.cancel()
    outbox.put(None)
"""


def python(code):
    return f"exec:'{sys.executable}' -c '{code}'"


def moves(played):
    return [deal.moves for game in played.record.games for deal in game.deals]


def test_a_program_plays_as_the_same_bot_does_in_process():
    program = f"exec:'{sys.executable}' -m arena bot run counter"
    options = {"game": house("standard", max_deals=2), "games": 2, "seed": 3}
    assert moves(play(program, Greedy, **options)) == moves(play("counter", Greedy, **options))


def test_a_program_that_comes_back_is_sent_its_game_in_full(tmp_path):
    (tmp_path / "fickle.py").write_text(FICKLE)
    options = {"game": "single-pack", "games": 1, "seed": 3}
    played = play(f"exec:'{sys.executable}' '{tmp_path}/fickle.py'", Greedy, **options)
    assert moves(played) == moves(play(bots.Passive, Greedy, **options))
    assert played.terms.players[0].version == "fickle"


@pytest.mark.long
def test_a_program_can_be_compared():
    rules = house("single-pack", max_deals=2)
    comparison = compare(as_program("Passive"), bots.Passive, game=rules, max_games=6)
    assert comparison.counts == [0, 0, 3, 0, 0]


@pytest.mark.long
def test_a_program_is_checked_in_the_games_that_its_hello_names():
    checked = check(as_program("Specialist"), jobs=1)
    assert ([trial.game for trial in checked.trials], checked.faults) == (["single-pack"], 0)


def test_an_error_that_a_program_reports_is_a_fault(capfd):
    assert play(Greedy, as_program("Raises"), games=1).standings[1].faults == 3
    assert "fault in game 1: ZeroDivisionError" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("program", "absence_ms", "cause"),
    [
        (python("exit(4)"), 30_000, "did not connect to ARENA_URL: .* exited with status 4"),
        (python("import time; time.sleep(99)"), 1000, "did not connect to ARENA_URL within 1 s"),
        (as_program("Exits"), 30_000, "did not answer a turn of game 1: .* exited with status 7"),
    ],
    ids=["exits", "never connects", "dies"],
)
def test_a_program_that_fails_is_named_with_the_cause(program, absence_ms, cause):
    conditions = Conditions(move_ms=100, bank_ms=0, absence_ms=absence_ms)
    with pytest.raises(BotStopped, match=cause):
        play(program, Greedy, games=1, conditions=conditions)


def test_a_program_that_never_answers_is_given_up(monkeypatch):
    monkeypatch.setattr("arena.local.seats.exec_bot.GRACE_SECONDS", 0.5)
    with pytest.raises(BotStopped, match="did not answer a turn of game 1 within"):
        play(as_program("Sleeps"), Greedy, games=1, conditions=Conditions(move_ms=100, bank_ms=0))


@pytest.mark.parametrize(
    ("token", "frame", "code"),
    [
        ("wrong", play_pb2.PlayRequest(hello={}), grpc.StatusCode.UNAUTHENTICATED),
        (None, play_pb2.PlayRequest(), grpc.StatusCode.INVALID_ARGUMENT),
    ],
)
async def test_a_stream_needs_the_token_and_a_hello(token, frame, code):
    session, listener = PlaySession("ada", lambda: None), grpc.aio.server()
    server = PlayServer(session, listener)
    address = f"127.0.0.1:{listener.add_insecure_port('127.0.0.1:0')}"
    metadata = [("authorization", f"Bearer {token or server.token}")]
    await listener.start()

    def refusal():
        with grpc.insecure_channel(address, CHANNEL_OPTIONS) as channel:
            stub = play_pb2_grpc.PlayServiceStub(channel)
            return stub.Play(iter([frame]), metadata=metadata).code()

    try:
        assert await asyncio.to_thread(refusal) == code
        assert server.trouble
        assert session.hello is None
    finally:
        await listener.stop(None)
