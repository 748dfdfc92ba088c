"""Calls are answered in processes apart from the tables, which the referee starts and ends."""

import asyncio
import signal

import grpc
import msgspec
import psutil
import pytest

from arena.client import Client
from arena.errors import ArenaError, Forbidden, OverLimit, Unavailable
from arena.service import bots
from arena.service.access import ORGANISER
from arena.service.people import owners
from arena.service.tasks import Task
from arena.store.database import TIMEOUT_SECONDS
from arena.v1 import owners_pb2
from arena.v1.bots_pb2 import ListBotsRequest
from arena.v1.bots_pb2_grpc import BotServiceStub
from arena.v1.roster_pb2 import GetRosterPlanRequest
from arena.wire.endpoint import Endpoint
from arena.wire.requests import season_request
from referee.calls.context import caller
from referee.calls.relay import ORIGIN_KEY, SECRET_KEY, Origin, Relay
from tests.harness import Service
from tests.referee.raw_bot import bearer, channel_to
from tests.referee.test_calls import METHODS
from tests.waiting import PATIENCE, eventually, is_alive, until


def call_servers(referee):
    return psutil.Process(referee.process.pid).children()


def client_of(club, referee, token=""):
    return club.enter_context(Client(Endpoint((referee.address,), token), timeout=PATIENCE))


def strangers_server(club, referee):
    client_of(club, referee).leagues()
    [server] = call_servers(referee)
    return server


@pytest.mark.long
def test_no_call_but_play_and_an_upload_is_answered_on_the_tables_loop(club):
    """With the strangers' server frozen they all wait, while play and other callers go on."""
    referee = club.use_own_referee(ARENA_MAX_OPEN_CALLS=1000, ARENA_MAX_CALLS_PER_SECOND=1000)
    assert not call_servers(referee)
    server = strangers_server(club, referee)
    assert server.nice() > psutil.Process(referee.process.pid).nice()
    bots = bot, _ = club.bot(), club.bot()
    channel = club.enter_context(channel_to(referee.address))
    server.suspend()
    try:
        calls = {
            name: channel.unary_stream(f"/{method.containing_service.full_name}/{name}")(b"")
            for name, method in METHODS.items()
        }
        assert not club.match(club.season(*bots)).faults
        assert bot.name in [
            each.name for each in client_of(club, referee, club.service.token).bots()
        ]
        assert client_of(club, referee, bot.token).leagues()
        eventually(lambda: calls["Play"].done() and calls["SubmitBot"].done())
        assert {name for name, call in calls.items() if call.done()} == {"Play", "SubmitBot"}
    finally:
        server.resume()
    assert bot.name.encode() in next(calls["ListBots"])
    assert calls["GetStatus"].code() == grpc.StatusCode.UNAUTHENTICATED
    for call in calls.values():
        call.cancel()


@pytest.mark.long
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_call_server_is_replaced_if_it_dies_and_ends_with_its_referee(club, ending):
    referee = club.use_own_referee()
    strangers_server(club, referee).kill()
    eventually(lambda: referee.logged("a call server has ended"))
    server = strangers_server(club, referee)
    referee.process.send_signal(ending)
    assert referee.process.wait(PATIENCE) == (0 if ending == signal.SIGTERM else -ending)
    eventually(lambda: not is_alive(server))
    assert "Traceback" not in referee.log_file.read_text()


@pytest.mark.long
def test_a_call_server_does_not_take_a_long_wait_for_an_outage(tmp_path):
    """As when it is starved of processor, behind one large answer."""
    with Service(tmp_path, workers=0) as service, Client(service.endpoint("")) as stranger:
        leagues = stranger.leagues()
        service.redis.client.client_pause(1000 * (2 * TIMEOUT_SECONDS + 1))
        assert stranger.leagues() == leagues


@pytest.mark.long
def test_a_call_server_answers_nobody_but_its_referee(club):
    club.client.bots()
    [server] = call_servers(club.referee)
    [address] = [each.laddr for each in server.net_connections() if each.status == "LISTEN"]
    assert address.ip.endswith("127.0.0.1")
    stub = BotServiceStub(club.enter_context(channel_to(f"127.0.0.1:{address.port}")))
    origin = (ORIGIN_KEY, msgspec.json.encode(Origin(ORGANISER, "")))
    for metadata in ([origin], [origin, (SECRET_KEY, b"")], [origin, (SECRET_KEY, b"a guess")]):
        with pytest.raises(grpc.RpcError, match="UNIMPLEMENTED"):
            stub.ListBots(ListBotsRequest(), metadata=metadata)


@pytest.mark.long
def test_garbage_in_the_middle_of_a_stream_is_refused_and_the_action_is_logged_as_failed(club):
    channel = club.enter_context(channel_to(club.referee.address))
    call = channel.stream_unary("/arena.v1.RosterService/ImportRoster")
    with pytest.raises(grpc.RpcError, match="that is not a message that"):
        call(iter([b"", b"\xff"]), metadata=bearer(club.service.token))
    action = next(club.client.actions(page_size=1))
    assert (action.call, action.outcome) == ("ImportRoster", owners_pb2.ACTION_OUTCOME_FAILED)


@pytest.mark.long
def test_a_bug_in_a_handler_is_logged_once_and_not_told_to_the_caller(club):
    redis = club.service.redis.client
    redis.hset("arena:bots", "0", "not a bot")
    try:
        with pytest.raises(ArenaError, match=r"^the referee failed: see its log$"):
            club.client.bots()
    finally:
        redis.hdel("arena:bots", "0")
    [entry] = club.referee.logged("a call failed")
    assert "DecodeError" in entry["exception"]


class Call:
    """The context of a call from another host."""

    def __init__(self, host="192.0.2.1"):
        self.host, self.replies = host, []

    def peer(self):
        return f"ipv4:{self.host}:1234"

    def invocation_metadata(self):
        return ()

    async def write(self, reply):
        self.replies.append(reply)


@pytest.fixture
async def relay(store, redis_server, tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_REDIS_URL", redis_server.url)
    monkeypatch.setenv("ARENA_DATA", str(tmp_path))
    monkeypatch.setenv("ARENA_MAX_GUESSES", "1")
    requested = []
    running = Relay(requested.append)
    running.requested = requested
    yield running
    await running.close()


async def test_a_handlers_task_reaches_the_referee(relay, store):
    for name in ("ann", "bob"):
        await bots.register(store, name)
    caller.set(ORGANISER)
    request = season_request("spring", ["ann", "bob"])
    await relay.answer("/arena.v1.SeasonService/CreateSeason", request, Call())
    assert await until(lambda: relay.requested) == [Task.SCHEDULE]


async def test_wrong_codes_count_against_the_callers_host_and_not_the_referees(relay, store):
    await owners.set_registration(store, owners_pb2.REGISTRATION_MODE_INVITATION, None)
    caller.set(None)
    request = owners_pb2.SignUpRequest(name="ada", code="wrong")
    for host, refusal in [
        ("192.0.2.1", Forbidden),
        ("192.0.2.1", OverLimit),
        ("192.0.2.2", Forbidden),
    ]:
        with pytest.raises(refusal):
            await relay.answer("/arena.v1.OwnerService/SignUp", request, Call(host))


@pytest.mark.long
async def test_a_call_whose_server_dies_under_it_may_be_tried_again(relay):
    others = psutil.Process().children()

    async def requests():
        [server] = set(psutil.Process().children()) - set(others)
        yield GetRosterPlanRequest()
        server.kill()
        await asyncio.Event().wait()

    caller.set(ORGANISER)
    with pytest.raises(Unavailable, match="call server has stopped"):
        await relay.answer("/arena.v1.RosterService/GetRosterPlan", requests(), Call())


@pytest.mark.long
async def test_a_call_server_that_cannot_start_is_tried_again_at_the_next_call(relay, monkeypatch):
    caller.set(None)
    method, call = "/arena.v1.BotService/ListBots", Call()
    with monkeypatch.context() as patch:
        patch.delenv("ARENA_REDIS_URL")
        with pytest.raises(Unavailable, match="call server has stopped"):
            await relay.answer(method, ListBotsRequest(), call)
    await relay.answer(method, ListBotsRequest(), call)
    assert call.replies == [b""]
