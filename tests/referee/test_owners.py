"""Owners, registration, revocation and the organiser's log, at two real referees."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import grpc
import pytest
from grpc import StatusCode

from arena.client import Client
from arena.errors import AlreadyExists, Forbidden, OverLimit, Refused, Unauthenticated
from arena.service import bots
from arena.store import Caller
from arena.v1 import owners_pb2
from arena.v1.uploads_pb2 import SubmitBotRequest, UploadHeader
from arena.v1.uploads_pb2_grpc import UploadServiceStub
from arena.wire.channels import open_channel
from referee.calls.revocations import Revocations
from tests.harness import Service
from tests.referee.pretend_runner import PretendRunner
from tests.referee.raw_bot import RawBot, bearer
from tests.waiting import eventually

REVOKED = (StatusCode.UNAUTHENTICATED, "that token has been revoked")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("owners"), referees=2, workers=0) as running:
        yield running


def client_of(service, token):
    return service.enter_context(Client(service.endpoint(token)))


def owner(service, name, quota=None):
    return client_of(service, service.client.add_owner(name, quota=quota).token)


def connect(service, token, referee=0):
    bot = RawBot("", token, service.referees[referee].address).connect()
    service.callback(bot.stream.cut)
    return bot.stream


@pytest.mark.long
def test_a_ban_ends_the_stream_of_a_remote_bot_which_can_return_once_it_is_lifted(service):
    token = owner(service, "Banned").register("outcast").token
    stream = connect(service, token, referee=1)
    service.client.ban("Banned")
    assert stream.ending() in (
        REVOKED,
        (StatusCode.PERMISSION_DENIED, "'outcast' has been retired"),
    )
    service.client.unban("Banned")
    stream = connect(service, token)
    eventually(lambda: {bot.name: bot.online for bot in service.client.bots()}["outcast"])
    stream.cut()


@pytest.mark.long
def test_registrations_at_once_cannot_pass_a_quota_and_a_retired_bot_frees_its_place(service):
    ada = owner(service, "Ada", quota=2)
    clients = [client_of(service, ada.endpoint.token) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(each.register, f"ada {n}") for n, each in enumerate(clients)]
    assert [type(each.exception()) for each in tries].count(OverLimit) == 6
    ada.retire(ada.whoami().owner.bots[0])
    ada.register("third")
    with pytest.raises(OverLimit, match="quota is 2 bots"):
        ada.register("fourth")
    service.client.set_quota("ADA", None)
    ada.register("fourth")
    assert ada.whoami().owner.bots[1:] == ["third", "fourth"]
    assert ada.whoami().owner in service.client.owners()


@pytest.mark.long
def test_registration_is_closed_then_by_the_latest_code_then_open(service):
    organiser, anyone = service.client, client_of(service, "")
    with pytest.raises(Forbidden, match="closed"):
        anyone.sign_up("Bo")
    old, code = (organiser.set_registration("invitation").code for _ in range(2))
    for wrong, cause in (("", "give the organiser's code"), (old, "renewed")):
        with pytest.raises(Forbidden, match=cause):
            anyone.sign_up("Bo", code=wrong)
    assert not organiser.set_registration(quota=4).code
    made = anyone.sign_up("Bo", code=code.upper().replace("-", " "))
    assert client_of(service, made.token).whoami().owner == owners_pb2.Owner(name="Bo", quota=4)
    organiser.set_registration("open", quota=3)
    with pytest.raises(AlreadyExists, match="already an owner named"):
        anyone.sign_up("BO")
    assert anyone.sign_up("Cy").owner.quota == 3
    organiser.set_registration("closed")
    with pytest.raises(Forbidden, match="closed"):
        anyone.sign_up("Di", code=code)


@pytest.mark.long
def test_a_rotation_ends_the_old_tokens_streams_at_every_referee_and_no_others(service):
    organiser = service.client
    old, bystander = (organiser.register(name).token for name in ("rotated", "bystander"))
    streams, other = [connect(service, old, n) for n in (0, 1)], connect(service, bystander)
    new = organiser.create_token(bot="rotated").token
    assert organiser.revoke_tokens(bot="rotated", keep=new) == 1
    assert [stream.ending() for stream in streams] == [REVOKED, REVOKED]
    eventually(lambda: [bot.name for bot in organiser.bots() if bot.online] == ["bystander"])
    assert not connect(service, new).call.done()
    assert not other.call.done()
    with pytest.raises(Refused, match="none was revoked"):
        organiser.revoke_tokens(bot="rotated", keep=bystander)
    assert client_of(service, new).whoami().holder.bot == "rotated"


@pytest.mark.long
def test_revoking_an_owner_ends_their_upload_and_takes_their_bots_only_if_asked(service):
    eve = owner(service, "Eve")
    stream = connect(service, bots_token := eve.register("eve's").token, referee=1)
    requests = SimpleQueue()
    requests.put(SubmitBotRequest(header=UploadHeader(bot="eve's next", size=100_000)))
    with PretendRunner(service.redis.url), open_channel(eve.endpoint.addresses[1], None) as channel:
        upload = UploadServiceStub(channel).SubmitBot(
            iter(requests.get, None), metadata=bearer(eve.endpoint.token)
        )
        next(upload)
        assert service.client.revoke_tokens(owner="Eve") == 1
        with pytest.raises(grpc.RpcError):
            next(upload)
        requests.put(None)
    assert (upload.code(), upload.details()) == REVOKED
    with pytest.raises(Unauthenticated):
        eve.whoami()
    assert client_of(service, bots_token).whoami().holder.bot == "eve's"
    assert service.client.revoke_tokens(owner="Eve", with_bots=True) == 1
    assert stream.ending() == REVOKED


@pytest.mark.long
def test_the_log_tells_what_came_of_each_action_and_holds_no_secret(service):
    organiser = service.client
    code = organiser.set_registration("invitation").code
    token = organiser.register("logged [red]", games=["standard"]).token
    organiser.revoke_tokens(bot="logged [red]", keep=token)
    organiser.sign_up("Flo", code=code)
    for mistake in (token, "line\nbreak"):
        with pytest.raises(ValueError, match="a name"):
            organiser.register(mistake)
    actions = list(organiser.actions(page_size=2))
    done, refused = owners_pb2.ACTION_OUTCOME_DONE, owners_pb2.ACTION_OUTCOME_REFUSED
    assert [(each.call, each.summary, each.outcome) for each in actions[5::-1]] == [
        ("UpdateRegistration", "mode=REGISTRATION_MODE_INVITATION", done),
        ("RegisterBot", "name='logged [red]' games=['standard']", done),
        ("RevokeTokens", "holder={bot='logged [red]'}", done),
        ("SignUp", "name='Flo'", done),
        ("RegisterBot", "name='(a token)'", refused),
        ("RegisterBot", "name='line\\nbreak'", refused),
    ]
    assert [each.number for each in actions] == list(range(len(actions), 0, -1))


async def test_open_calls_are_looked_up_again_only_when_new_or_after_a_revocation(
    store, monkeypatch
):

    tokens = [(await bots.register(store, name)).token for name in "abc"]
    revocations, asked, unknown = Revocations(store), [], store.tokens.refused
    monkeypatch.setattr(
        store.tokens, "refused", lambda some: asked.append(len(some)) or unknown(some)
    )

    async def call(token):
        async with revocations.watching(token):
            await asyncio.Event().wait()

    async def opened(token):
        task = asyncio.create_task(call(token))
        await asyncio.sleep(0)
        return task

    first, second, third = [await opened(token) for token in tokens]
    await revocations.poll()
    await revocations.poll()
    await store.tokens.revoke([Caller("bot", "1")])
    await revocations.poll()
    late = await opened(tokens[0])  # It was looked up before the revocation, and that poll.
    await revocations.poll()
    for ended in (first, late):
        with pytest.raises(Unauthenticated):
            await asyncio.wait_for(ended, 30)
    assert asked == [3, 0, 3, 1]
    assert second.cancel()
    assert third.cancel()
