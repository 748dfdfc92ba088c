import random
import socket
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from queue import SimpleQueue
from zipfile import ZipFile

import grpc
import psutil
import pytest

from arena.client import Client
from arena.errors import (
    Forbidden,
    InvalidInput,
    NotFound,
    OverLimit,
    Refused,
    Unauthenticated,
    Unavailable,
)
from arena.service.access import new_token
from arena.store.owners import Owner
from arena.units import MIB
from arena.v1.uploads_pb2 import SubmitBotRequest, UploadHeader
from arena.v1.uploads_pb2_grpc import UploadServiceStub
from arena.wire.channels import CHANNEL_OPTIONS
from arena.wire.endpoint import Endpoint
from arena.wire.statuses import error_of
from tests.client.slow_link import SlowLink
from tests.files.uploads.samples import BOT, elf, folder, special, zipped
from tests.harness import Service
from tests.referee.pretend_runner import RUNTIME, PretendRunner
from tests.waiting import eventually

ZIP = zipped({"bot.py": BOT, "weights": random.Random(1).randbytes(5000)})


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    root = tmp_path_factory.mktemp("service")
    (root / "tmp").mkdir()
    env = {
        "TMPDIR": root / "tmp",
        "ARENA_MAX_UPLOAD_BYTES": 3 * MIB,
        "ARENA_MAX_UPLOAD_FILES": 5,
        "ARENA_MAX_STORED_BYTES": 5 * MIB,
        "ARENA_MAX_STALL_SECONDS": 5,
        "ARENA_MAX_OPEN_UPLOADS": 2,
    }
    with Service(root, workers=0, env=env) as running:
        yield running


@pytest.fixture
def runner(service):
    with PretendRunner(service.redis.url) as running:
        yield running
        running.judge()


@pytest.fixture
def bot(tmp_path):
    """A function that writes a bot, which differs by its `weights`, and returns its folder."""

    def write(weights=0):
        data = random.Random(weights).randbytes(weights)
        return folder(tmp_path / "bot", {"bot.py": BOT, "weights": data})

    return write


def header(name, size=None):
    return SubmitBotRequest(header=UploadHeader(bot=name, size=len(ZIP) if size is None else size))


def chunks(data, size=64 * 1024):
    return [SubmitBotRequest(chunk=data[at : at + size]) for at in range(0, len(data), size)]


@contextmanager
def raw_call(service, requests, token=None):
    """SubmitBot as a client of somebody else's makes it, without waiting for answers."""
    endpoint = service.endpoint(token)
    with grpc.insecure_channel(endpoint.addresses[0], CHANNEL_OPTIONS) as channel:
        try:
            yield UploadServiceStub(channel).SubmitBot(iter(requests), metadata=endpoint.metadata)
        except grpc.RpcError as error:
            raise error_of(error.code(), error.details()) from None


def send(service, requests, token=None):
    with raw_call(service, requests, token) as call:
        return list(call)[-1].submission


@contextmanager
def left_open(service, *requests, token=None):
    outbox = SimpleQueue()
    for request in requests:
        outbox.put(request)
    try:
        with raw_call(service, iter(outbox.get, None), token) as call:
            for _ in requests:
                next(call)
            yield call
    finally:
        outbox.put(None)


def scratch_files(service):
    links = Path(f"/proc/{service.referees[0].process.pid}/fd").iterdir() if psutil.LINUX else ()
    with suppress(FileNotFoundError):
        return sum(str(service.folder / "tmp") in str(link.readlink()) for link in links)
    return -1


@contextmanager
def leaving_nothing(service):
    def keys(pattern):
        return set(service.redis.client.keys(f"arena:{pattern}"))

    def state():
        files = [*service.folder.glob("uploads/*"), *service.folder.glob("tmp/*")]
        return sorted(files), service.client.bots(), keys("upload*") | keys("arrivals")

    before = state()
    yield
    eventually(lambda: scratch_files(service) == 0, "the scratch files to be closed")
    eventually(lambda: not keys("arrivals:expected"), "the upload to be forgotten")
    assert state() == before


def test_a_new_name_is_registered_and_its_upload_is_kept_by_hash(service, runner, bot):
    before = time.time()
    submission = service.client.submit(bot(), " Ada ")
    version = submission.version
    assert (version.bot, version.entry, version.files, version.current) == (
        "Ada",
        "bot.py",
        2,
        False,
    )
    assert before < version.received < time.time()
    assert (service.folder / f"uploads/{version.hash}.zip").stat().st_size == version.size
    runner.judge(output="hello")
    with Client(service.endpoint(submission.token)) as own:
        again = own.submit(bot())
        assert (again.token, again.version.current) == ("", True)
        assert [(each.hash, each.output) for each in own.versions()] == [(version.hash, "")]
        assert own.version("", version.label.upper()).output == "hello"
    assert {each.name: each.version for each in service.client.bots()}["Ada"] == version.label


def test_any_clients_zip_is_made_canonical_by_the_service(service, runner, bot):
    rough = zipped({"mine\\bot.py": BOT, "mine\\weights": b"", special("mine/.venv/python"): b""})
    sent = send(service, [header("rough", len(rough)), *chunks(rough)])
    assert sent.version.hash == service.client.submit(bot(), "clean").version.hash


def whole(data):
    return [header("nobody", len(data)), *chunks(data)]


@pytest.mark.parametrize(
    ("requests", "kind", "cause"),
    [
        (chunks(ZIP), InvalidInput, "must begin with its header"),
        ([header("a,b")], InvalidInput, "comma"),
        ([header("")], InvalidInput, "name the bot"),
        ([header("nobody", 3 * MIB + 1)], OverLimit, "ARENA_MAX_UPLOAD_BYTES"),
        ([header("nobody"), *chunks(ZIP[:2000])], InvalidInput, "cut off after 2,000"),
        ([header("nobody", 2000), *chunks(ZIP)], InvalidInput, "longer than"),
        ([header("nobody"), *chunks(ZIP, 1)], InvalidInput, "at least 1,024"),
        ([header("nobody"), header("nobody")], InvalidInput, "at least 1,024"),
        (whole(b""), InvalidInput, "not a zip"),
        (whole(zipped({"bot.py": BOT, "../a": b""})), InvalidInput, "leads outside"),
        (whole(zipped({"bot.py": BOT}, file_size=1 << 40)), OverLimit, "UNPACKED_BYTES"),
        (whole(zipped({"a": elf(183)})), InvalidInput, "for aarch64, .* runners are x86_64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refused_upload_leaves_nothing(service, runner, requests, kind, cause):
    with leaving_nothing(service), pytest.raises(kind, match=cause):
        send(service, requests)


@pytest.mark.long
def test_a_client_that_hangs_up_or_stalls_leaves_nothing(service, runner):
    start = header("nobody"), *chunks(ZIP[:2000])
    with leaving_nothing(service), left_open(service, *start) as call:
        assert scratch_files(service) or not psutil.LINUX
        call.cancel()
    stalled = pytest.raises(Unavailable, match="stalled")
    with leaving_nothing(service), stalled, left_open(service, *start) as call:
        next(call)


def test_a_client_that_is_still_sending_is_told_why_it_was_refused(service, runner):
    for _ in range(20):
        with pytest.raises(InvalidInput, match="comma"):
            send(service, [header("a,b", 2 * MIB), *chunks(bytes(2 * MIB))])


def test_with_no_sandbox_an_upload_is_refused_with_the_fix_before_any_bytes(service, bot):
    def refused(cause):
        with pytest.raises(Refused, match=cause), left_open(service, header("nobody")):
            pass
        with pytest.raises(Refused, match=cause):
            service.client.submit(bot(), "nobody")
        assert not service.client.runtime().runtimes

    refused("no runner is up")
    with PretendRunner(service.redis.url, problem="install bubblewrap"):
        refused("install bubblewrap")


def test_an_upload_waits_for_a_runner_that_is_starting(service):
    with PretendRunner(service.redis.url, problem="still starting", runtime={}) as runner:
        threading.Timer(0.5, lambda: vars(runner).update(problem="", runtime=RUNTIME)).start()
        assert send(service, [header("early"), *chunks(ZIP)]).version.bot == "early"
        assert runner.judge() == 1


def test_the_client_packs_within_the_services_limits(service, runner, tmp_path):
    sent = []
    root = folder(tmp_path, {f"{number}.py": BOT for number in range(6)})
    with pytest.raises(OverLimit, match="at most 5 files"):
        service.client.submit(root, "nobody", progress=lambda *counts: sent.append(counts))
    assert not sent


@pytest.mark.long
def test_a_bot_has_only_so_many_trials_and_so_much_room(service, runner, bot):
    for weights in (1, 2, 3):
        service.client.submit(bot(weights), "eager")
    with leaving_nothing(service), pytest.raises(OverLimit, match="ARENA_MAX_TRIALS"):
        service.client.submit(bot(4), "eager")
    runner.judge()
    with leaving_nothing(service), pytest.raises(OverLimit, match="take 3 MiB of 5"):
        service.client.submit(bot(2 * MIB), "eager")
    service.client.submit(bot(MIB), "eager")
    service.client.submit(bot(2 * MIB), "another")


def test_one_token_has_only_so_many_uploads_under_way(service, runner):
    token = service.client.register("hasty").token
    with (
        left_open(service, header(""), token=token),
        left_open(service, header(""), token=token),
        pytest.raises(OverLimit, match="2 uploads at once"),
    ):
        send(service, [header(""), *chunks(ZIP)], token)
    eventually(lambda: scratch_files(service) == 0)


def test_only_a_bots_managers_see_it_or_change_it(service, runner, bot):
    label = service.client.submit(bot(), "private").version.label
    for token, refusal in (
        (service.client.register("spy").token, Forbidden),
        ("", Unauthenticated),
    ):
        with Client(service.endpoint(token)) as client, leaving_nothing(service):
            assert client.runtime().runtimes[0].packages[0].name == "numpy"
            for call, *arguments in (
                (client.submit, bot(1), "private"),
                (client.submit, bot(1), "unregistered"),
                (client.version, "private", label),
                (client.versions, "private"),
                (client.logs, "private"),
                (client.roll_back, "private"),
                (client.retire, "private"),
            ):
                with pytest.raises(refusal):
                    call(*arguments)


@pytest.mark.long
def test_a_rollback_skips_what_failed_and_a_retirement_is_final(service, runner, bot):
    client, labels = service.client, []
    for weights, failure in enumerate(("", "it broke", "")):
        labels.append(client.submit(bot(weights), "fickle").version.label)
        runner.judge(failure)
    assert client.roll_back("fickle").label == labels[0]
    assert [each.current for each in client.versions("fickle")] == [True, False, False]
    for version, kind, cause in (
        ("", Refused, "no earlier version"),
        (labels[1], Refused, "has not passed"),
        ("0" * 12, NotFound, "no version"),
    ):
        with pytest.raises(kind, match=cause):
            client.roll_back("fickle", version)
    assert client.roll_back("fickle", labels[2]).current
    assert client.retire("FICKLE") == client.retire("fickle") == "fickle"
    for call in (lambda: client.submit(bot(), "fickle"), lambda: client.roll_back("fickle")):
        with pytest.raises(Forbidden, match="retired"):
            call()


@contextmanager
def slow_link(address, bytes_per_second):
    """Yields an address on loopback that leads to `address`, with a narrow way up."""

    def pump(source, target, pause):
        with suppress(OSError):
            while data := source.recv(4096):
                target.sendall(data)
                time.sleep(len(data) * pause)
            target.shutdown(socket.SHUT_RDWR)

    def serve():
        host, port = address.split(":")
        with listener.accept()[0] as near, socket.create_connection((host, int(port))) as far:
            threading.Thread(target=pump, args=(far, near, 0), daemon=True).start()
            pump(near, far, 1 / bytes_per_second)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.long
def test_an_upload_on_a_slow_link_outlasts_the_keepalive(service, runner, bot):
    """Its pings would wait too long behind large chunks."""
    told = []
    with (
        slow_link(service.referees[0].address, 100_000) as address,
        Client(Endpoint((address,), service.token)) as client,
    ):
        client.submit(bot(600_000), "distant", progress=lambda *counts: told.append(counts))
    assert told == sorted(told)
    assert (told[0][0], told[-1][0]) == (0, told[-1][1])


@pytest.mark.long
def test_sources_are_exported_on_a_slow_link(service, runner, bot, tmp_path):
    service.client.submit(bot(600_000), "heavy")
    service.client.submit(bot(), "light")
    runner.judge()
    service.client.create_season(
        "far", bots=["heavy", "light"], deadline=datetime.now(UTC) + timedelta(days=1)
    )
    with (
        SlowLink(service.referees[0].address, 1_000_000) as link,
        Client(Endpoint((link.address,), service.token)) as client,
    ):
        client.save_sources("far", file := tmp_path / "sources.zip")
    with ZipFile(file) as sources:
        [weights] = [name for name in sources.namelist() if "heavy" in name and "weights" in name]
        assert sources.read(weights) == random.Random(600_000).randbytes(600_000)


def test_an_owners_bots_are_theirs_and_share_their_room(service, runner, bot):
    token, owner = new_token(), Owner("1", "Grace", quota=2)
    runner.do(lambda store: store.owners.add(owner, token))
    with Client(service.endpoint(token)) as client:
        client.submit(bot(2 * MIB), "first")
        with leaving_nothing(service), pytest.raises(OverLimit, match="owner's uploads take 3 MiB"):
            client.submit(bot(2 * MIB + 1), "second")
        client.submit(bot(), "second")
        assert len(client.versions("second")) == 1
    with (
        pytest.raises(OverLimit, match="quota is 2 bots"),
        left_open(service, header("third"), token=token),
    ):
        pass
