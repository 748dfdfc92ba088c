"""Each rough client meets a stated limit, while two honest bots play at the same referee."""

import queue
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc

from arena.limits import limits
from arena.v1 import bots_pb2, bots_pb2_grpc, play_pb2
from referee.calls.context import FIRST_MESSAGE_SECONDS
from tests.referee.raw_bot import (
    PLAY,
    SHORT,
    Club,
    bearer,
    channel_to,
    first_legal,
    line_of,
    silent,
)
from tests.waiting import eventually

pytestmark = pytest.mark.long

LIST_BOTS = "/arena.v1.BotService/ListBots"
TINY_WINDOW = [("grpc.http2.lookahead_bytes", 64), ("grpc.http2.bdp_probe", 0)]
# A slow machine could not send the usual limits' worth in a second.
LIMITS = {
    "ARENA_MAX_STRAY_PER_SECOND": 100,
    "ARENA_MAX_OPEN_CALLS": 8,
    "ARENA_MAX_CALLS_PER_SECOND": 15,
}
STRAYS = "the limit is 100 empty frames and answers to nothing a second"
OPEN_CALLS = "the limit is 8 calls and streams open at once"
CALLS = "the limit is 15 calls a second"
HELLO = play_pb2.PlayRequest(hello={}).SerializeToString()


@pytest.fixture(scope="module")
def referee(service):
    """It has an honest table in play throughout, which must end with no fault and no hand-on."""
    with Club(service) as club:
        referee = club.use_own_referee(**LIMITS)

        def unhurried(bot, turn):
            time.sleep(0.02)
            return turn.legal[0]

        bots = club.bot(unhurried), club.bot(unhurried)
        season = club.season(*bots, games=25, move_time=SHORT, bank=10, absence=SHORT)
        bots[0].wait_for("turns")
        yield referee
        for bot in bots:
            bot.script = first_legal
        match = club.match(season)
        assert (list(match.faults), match.reason) == ([], "")
        assert [offer.attempt for offer in bots[0].got("offers")] == [1]


@pytest.fixture
def club(club, referee):
    """Whatever the test does, it may add only a few lines to the log, and no error."""
    club.referee, before = referee, len(referee.log_file.read_text())
    yield club
    added = referee.log_file.read_text()[before:]
    assert added.count("\n") < 10, added[:2000]
    assert '"error"' not in added


def connect(club):
    return club.enter_context(channel_to(club.referee.address))


def hold_open(club, channel, method, token, *messages):
    """A call that sends these messages, and then nothing more."""
    outbox = queue.SimpleQueue()
    for message in messages:
        outbox.put(message)
    club.callback(outbox.put, None)
    return channel.stream_stream(method)(iter(outbox.get, None), metadata=bearer(token))


def ended(calls):
    return [(call.code(), call.details()) for call in calls if call.done()]


def test_a_bot_that_never_reads_is_not_ready_and_loses(club):
    bot, other = club.register().connect(reading=False), club.bot()
    match = club.match(club.season(bot, other, absence=SHORT))
    assert match.reason == f"{bot.name} did not get ready within {SHORT} s"


def test_a_bot_that_blocks_our_writes_is_absent_and_holds_up_nobody(club):
    bot = club.register().connect(reading=False, options=TINY_WINDOW)
    other = club.bot()
    season = club.season(bot, other, absence=SHORT)
    [offer] = other.wait_for("offers")
    bot.stream.send(readies=[{"table": offer.table}])
    eventually(lambda: other.stream.send(b"") or other.got("match_ends"))
    match = club.match(season)
    assert match.reason == f"{bot.name} was away for more than {SHORT} s"
    assert line_of(bot, match) == (0, 0, 1, 0)

    blocked = bot.stream
    club.callback(blocked.cut)
    assert bot.connect().frames[0].greeting.bot == bot.name
    with pytest.raises(grpc.RpcError, match="a newer stream"):
        list(blocked.call)


@pytest.mark.parametrize(
    ("frame", "count"),
    [
        (play_pb2.PlayRequest(), 5000),
        (play_pb2.PlayRequest(leaving=False, readies=[{"table": 1}] * 400), 100),
        (play_pb2.PlayRequest(answers=[{"turn": 1}] * 20_000), 1),
        (play_pb2.PlayRequest(answers=[{"move": "x" * 1_000_000}]), 100),
    ],
    ids=["empty frames", "readies", "one frame of answers", "padding"],
)
def test_a_flood_of_frames_ends_the_stream(club, frame, count):
    stream, data = club.bot().stream, frame.SerializeToString()
    for _ in range(count):
        stream.send(data)
    assert stream.ending() == (StatusCode.RESOURCE_EXHAUSTED, STRAYS)


def test_an_oversized_frame_ends_the_stream(club):
    stream = club.bot().stream
    stream.send(answers=[{"move": "x" * limits().frame_bytes}])
    code, details = stream.ending()
    assert code == StatusCode.RESOURCE_EXHAUSTED
    assert str(limits().frame_bytes) in details


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\xff" * 100, f"that is not a message that {PLAY} takes"),
        (b"\x1a\x04\x12\x02\xff\xfe", f"that is not a message that {PLAY} takes"),
        (HELLO, "only a stream's first frame may hold a hello"),
    ],
    ids=["garbage", "a move that is not UTF-8", "a second hello"],
)
def test_a_frame_that_makes_no_sense_ends_the_stream(club, data, reason):
    stream = club.bot().stream
    stream.send(data)
    assert stream.ending() == (StatusCode.INVALID_ARGUMENT, reason)


@pytest.mark.parametrize("method", [PLAY, LIST_BOTS, "/grpc.health.v1.Health/Check"])
def test_garbage_as_a_first_message_is_refused(club, method):
    call = hold_open(club, connect(club), method, club.register().token, b"\xff" * 100)
    eventually(call.done)
    assert call.code() == StatusCode.INVALID_ARGUMENT


def test_answers_for_another_bots_turn_change_nothing(club):
    bot, thief = club.bot(silent), club.bot()
    season = club.season(bot, club.bot())
    turn = bot.held_turn()
    for _ in range(3):
        thief.stream.send(answers=[{"turn": turn.id, "move": "nonsense"}] * 20)
    thief.stream.send(answers=[{"turn": turn.id, "move": "nonsense"}] * 2000)
    assert thief.stream.ending() == (StatusCode.RESOURCE_EXHAUSTED, STRAYS)
    bot.play_on()
    assert not club.match(season).faults


def test_calls_that_send_nothing_are_limited_in_number_and_in_time(club):
    """On many connections: streams with a token and no hello, and calls with neither."""
    token, channels = club.register().token, [connect(club) for _ in range(5)]
    groups = {
        what: [hold_open(club, each, method, given) for each in channels * 2]
        for what, method, given in (("hello", PLAY, token), ("request", LIST_BOTS, ""))
    }
    for calls in groups.values():
        eventually(lambda calls=calls: len(ended(calls)) >= 2)
    assert club.bot().frames[0].greeting.bot
    for what, calls in groups.items():
        eventually(lambda calls=calls: len(ended(calls)) == 10)
        late = (StatusCode.UNAVAILABLE, f"no {what} came within {FIRST_MESSAGE_SECONDS} s")
        assert ended(calls).count(late) == 8
        assert ended(calls).count((StatusCode.RESOURCE_EXHAUSTED, OPEN_CALLS)) == 2


def test_streams_without_end_leave_a_bot_with_one(club):
    bot = club.register()
    channel = connect(club)
    calls = [hold_open(club, channel, PLAY, bot.token, HELLO) for _ in range(12)]
    with ThreadPoolExecutor(len(calls)) as pool:
        reads = [pool.submit(list, call) for call in calls]
        eventually(lambda: sum(read.done() for read in reads) == 11)
        codes = {code for code, _ in ended(calls)}
        channel.close()
    assert StatusCode.ABORTED in codes <= {StatusCode.ABORTED, StatusCode.RESOURCE_EXHAUSTED}


@pytest.mark.parametrize("token", ["", "arena_wrong"], ids=["no token", "a wrong token"])
def test_streams_without_a_good_token_are_refused_and_then_limited(club, token):
    channel, refusals = connect(club), {}

    def limited():
        calls = [hold_open(club, channel, PLAY, token, HELLO) for _ in range(20)]
        refusals.update((call.code(), call.details()) for call in calls)
        return (StatusCode.RESOURCE_EXHAUSTED, CALLS) in ended(calls)

    eventually(limited)
    assert refusals.keys() <= {StatusCode.UNAUTHENTICATED, StatusCode.RESOURCE_EXHAUSTED}, refusals


def test_a_flood_of_calls_is_limited_for_that_token_alone(club):
    channel, request = connect(club), bots_pb2.ListBotsRequest()
    list_bots = bots_pb2_grpc.BotServiceStub(channel).ListBots
    rough, polite = bearer(club.register().token), bearer(club.register().token)

    def limited():
        calls = [list_bots.future(request, metadata=rough) for _ in range(20)]
        return CALLS in {call.details() for call in calls}

    eventually(limited)
    assert list_bots(request, metadata=polite).bots
    check = health_pb2_grpc.HealthStub(channel).Check
    for _ in range(3 * LIMITS["ARENA_MAX_CALLS_PER_SECOND"]):
        assert check(health_pb2.HealthCheckRequest()).status
